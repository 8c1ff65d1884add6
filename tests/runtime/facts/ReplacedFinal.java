// jvm-only
import java.lang.reflect.Field;
import java.util.Arrays;
import sun.misc.Unsafe;

/** Final static references are assigned between two reads of them in one method. */
public class ReplacedFinal {
    enum Light { RED, GREEN }

    static final Object[] SLOTS = {"first"};

    static void assign(Class<?> holder, String name, Object value) throws ReflectiveOperationException {
        Field handle = Unsafe.class.getDeclaredField("theUnsafe");
        handle.setAccessible(true);
        Unsafe unsafe = (Unsafe) handle.get(null);
        Field field = holder.getDeclaredField(name);
        unsafe.putObject(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), value);
    }

    public static void main(String[] args) throws Exception {
        for (int turn = 1; turn <= 3; turn++) {
            int slots = SLOTS.length;
            int lights = Light.values().length;
            assign(ReplacedFinal.class, "SLOTS", new Object[slots + turn]);
            assign(Light.class, "$VALUES", Arrays.copyOf(Light.values(), lights + 1));
            System.out.println(slots + " " + SLOTS.length + " " + lights + " " + Light.values().length);
        }
    }
}
