// jvm-only
import java.lang.reflect.Field;
import sun.misc.Unsafe;

/**
 * A final static is assigned behind the back of a compiled frame that has folded it. HotSpot's
 * compilers miss that, so the expected output is that of its interpreter.
 */
public class ChangedFinal {
    static final int TURNS = 30_000;
    static final int STEP = Integer.parseInt("1");
    static final double SCALE = Double.parseDouble("0.5");
    static final boolean IS_ON = Boolean.parseBoolean("false");
    static final byte BIAS = Byte.parseByte("-1");

    static void change() throws ReflectiveOperationException {
        Field handle = Unsafe.class.getDeclaredField("theUnsafe");
        handle.setAccessible(true);
        Unsafe unsafe = (Unsafe) handle.get(null);
        Object base = unsafe.staticFieldBase(field("STEP"));
        unsafe.putInt(base, unsafe.staticFieldOffset(field("STEP")), 1000);
        unsafe.putDouble(base, unsafe.staticFieldOffset(field("SCALE")), 4);
        unsafe.putBoolean(base, unsafe.staticFieldOffset(field("IS_ON")), true);
    }

    static Field field(String name) throws NoSuchFieldException {
        return ChangedFinal.class.getDeclaredField(name);
    }

    static int step() {
        return IS_ON ? -STEP : STEP + BIAS + 1;
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        double scaled = 0;
        for (int turn = 0; turn < 2 * TURNS; turn++) {
            if (turn == TURNS) change();
            sum += step();
            scaled += SCALE;
        }
        System.out.println(sum + " " + scaled);
    }
}
