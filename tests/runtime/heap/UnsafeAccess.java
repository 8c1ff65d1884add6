// jvm-only
// args: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.reflect.Field;
import java.util.Arrays;
import sun.misc.Unsafe;

/** `Unsafe` reaches fields, statics, elements and native memory, and keeps the write barrier. */
public class UnsafeAccess {
    static Object shared;
    static Object garbage;
    boolean flag;
    byte small;
    char letter;
    int number = 5;
    long wide;
    double real;
    Object object;

    abstract static class Abstract {}

    static class Lazy {
        static {
            System.out.println("initialised");
        }
    }

    static Unsafe unsafe;

    static long offset(String name) throws Exception {
        return unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField(name));
    }

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = (Unsafe) instance.get(null);

        UnsafeAccess it = (UnsafeAccess) unsafe.allocateInstance(UnsafeAccess.class);
        Object[] array = new Object[300];
        System.gc();
        unsafe.putBooleanVolatile(it, offset("flag"), true);
        unsafe.putByte(it, offset("small"), (byte) -2);
        unsafe.putCharVolatile(it, offset("letter"), '\uffee');
        unsafe.putDoubleVolatile(it, offset("real"), -0.5);
        System.out.println(unsafe.compareAndSwapInt(it, offset("number"), 5, 6));
        System.out.println(unsafe.compareAndSwapInt(it, offset("number"), 0, -7));
        System.out.println(unsafe.getAndAddLong(it, offset("wide"), 1L << 40));
        System.out.println(it.flag + " " + it.small + " " + (int) it.letter + " " + it.number);
        System.out.println(unsafe.getByteVolatile(it, offset("small")) + " " + it.wide + it.real);

        Field field = UnsafeAccess.class.getDeclaredField("shared");
        long last = Unsafe.ARRAY_OBJECT_BASE_OFFSET + 299L * Unsafe.ARRAY_OBJECT_INDEX_SCALE;
        unsafe.putObject(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), "s" + it.number);
        unsafe.compareAndSwapObject(it, offset("object"), null, "f" + it.number);
        unsafe.putOrderedObject(array, last, "e" + it.number);
        for (int i = 0; i < 1000; i++) garbage = new byte[20_000];
        System.out.println(shared + " " + it.object + " " + array[299]);

        long memory = unsafe.allocateMemory(16);
        unsafe.setMemory(memory, 16, (byte) 1);
        unsafe.putShort(memory + 3, (short) -1);
        memory = unsafe.reallocateMemory(memory, 1 << 20);
        byte[] bytes = new byte[8];
        unsafe.copyMemory(null, memory, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 1, 6);
        unsafe.freeMemory(memory);
        System.out.println(Arrays.toString(bytes) + " " + unsafe.addressSize());

        var internal = jdk.internal.misc.Unsafe.getUnsafe();
        System.out.println(internal.shouldBeInitialized(Lazy.class));
        internal.ensureClassInitialized(Lazy.class);
        System.out.println(internal.shouldBeInitialized(Lazy.class));
        for (Class<?> type : new Class<?>[] {Abstract.class, Runnable.class, int[].class, int.class, Class.class}) {
            try {
                unsafe.allocateInstance(type);
            } catch (Exception e) {
                System.out.println(e);
            }
        }
        try {
            unsafe.objectFieldOffset(field);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
        try {
            unsafe.arrayBaseOffset(String.class);
        } catch (NoClassDefFoundError e) {
            System.out.println(e);
        }
    }
}
