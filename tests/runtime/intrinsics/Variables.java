// jvm-only
// args: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Supplier;
import jdk.internal.misc.Unsafe;

/** Accesses through `VarHandle` and `Unsafe`, with handles that fit their calls and some that do not. */
public class Variables {
    static long total;
    static String name;
    final int fixed = "fixed".length();
    int count;
    boolean flag;
    double real;
    CharSequence text;

    static void attempt(Supplier<Object> work) {
        try {
            System.out.println(work.get());
        } catch (RuntimeException e) {
            System.out.println(e.getClass() + " in " + e.getStackTrace()[0].getMethodName());
        }
    }

    static String count(VarHandle handle, Variables it) {
        handle.setRelease(it, 6);
        return (int) handle.getAndAdd(it, -9) + " " + (int) handle.getAndBitwiseAnd(it, 77)
            + " " + (int) handle.getAndBitwiseOr(it, 2) + " " + (int) handle.getAndBitwiseXor(it, -1)
            + " " + handle.compareAndSet(it, -80, 4) + " " + (int) handle.compareAndExchange(it, 5, 6)
            + " " + (int) handle.getAndSet(it, 1) + " " + (long) handle.get(it) + " " + handle.get(it);
    }

    static String store(VarHandle handle, Object[] array, int index, String value) {
        return handle.compareAndSet(array, index, null, value) + " " + (Object) handle.getAcquire(array, index);
    }

    static String view(ByteOrder order, int index) {
        VarHandle shorts = MethodHandles.byteArrayViewVarHandle(short[].class, order);
        VarHandle chars = MethodHandles.byteArrayViewVarHandle(char[].class, order);
        VarHandle longs = MethodHandles.byteArrayViewVarHandle(long[].class, order);
        byte[] bytes = new byte[11];
        // Each order has calls of its own, since a call keeps only the first handle that it meets.
        if (order == ByteOrder.BIG_ENDIAN) {
            longs.set(bytes, index, 0x81828384858687f8L);
            chars.set(bytes, 1, '\uf1e2');
            return Arrays.toString(bytes) + (short) shorts.get(bytes, index) + (int) (char) chars.get(bytes, 6);
        }
        longs.set(bytes, index, 0x81828384858687f8L);
        shorts.set(bytes, 1, (short) -2);
        return Arrays.toString(bytes) + (long) longs.get(bytes, 3) + (int) (char) chars.get(bytes, 6);
    }

    static void handles() throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandle count = lookup.findVarHandle(Variables.class, "count", int.class);
        VarHandle fixed = lookup.findVarHandle(Variables.class, "fixed", int.class);
        VarHandle flag = lookup.findVarHandle(Variables.class, "flag", boolean.class);
        VarHandle real = lookup.findVarHandle(Variables.class, "real", double.class);
        VarHandle text = lookup.findVarHandle(Variables.class, "text", CharSequence.class);
        VarHandle total = lookup.findStaticVarHandle(Variables.class, "total", long.class);
        VarHandle name = lookup.findStaticVarHandle(Variables.class, "name", String.class);
        VarHandle objects = MethodHandles.arrayElementVarHandle(Object[].class);
        VarHandle numbers = MethodHandles.arrayElementVarHandle(Number[].class);
        VarHandle longs = MethodHandles.arrayElementVarHandle(long[].class);
        VarHandle bytes = MethodHandles.arrayElementVarHandle(byte[].class);
        Variables it = new Variables();
        for (int round = 0; round < 3; round++) {
            int index = round;
            attempt(() -> count(count, it));
            attempt(() -> count(count, null));
            attempt(() -> count(fixed, it));
            attempt(() -> (int) fixed.get(it) + " " + (int) fixed.getAndSet(it, 1));
            attempt(() -> (int) count.withInvokeExactBehavior().get((Object) it));
            attempt(() -> (int) count.get("another class"));
            attempt(() -> {
                flag.setVolatile(it, index == 1);
                real.setOpaque(it, index / 4.0);
                return (boolean) flag.get(it) + " " + (double) real.getVolatile(it);
            });
            attempt(() -> (CharSequence) text.getAndSet(it, index == 1 ? new StringBuilder("b") : "s"));
            attempt(() -> (String) text.get(it));
            attempt(() -> text.compareAndSet(it, null, (Object) index));
            attempt(() -> (long) total.getAndAdd(1L << 40) + " " + (String) name.getAndSet("n" + index));
            attempt(() -> store(objects, new Object[2], index, "s") + store(objects, new String[3], index, "t"));
            attempt(() -> store(objects, new Integer[3], index, "s"));
            attempt(() -> store(objects, new Object[3], -index, "s"));
            attempt(() -> (Object) numbers.getAndSet(new Number[2], index, "s"));
            attempt(() -> (long) longs.getAndAdd(new long[] {4, 5}, index, 1L));
            attempt(() -> (int) bytes.get(new byte[] {-1, 2, 3, 4, 5, 6}, index));
            System.gc();
        }
        for (int index = -1; index <= 4; index++) {
            int at = index;
            attempt(() -> view(ByteOrder.BIG_ENDIAN, at));
            attempt(() -> view(ByteOrder.LITTLE_ENDIAN, at));
        }
    }

    static void unsafe() throws ReflectiveOperationException {
        Unsafe unsafe = Unsafe.getUnsafe();
        long name = unsafe.staticFieldOffset(Variables.class.getDeclaredField("name"));
        long count = unsafe.objectFieldOffset(Variables.class, "count");
        long memory = unsafe.allocateMemory(16);
        Variables it = new Variables();
        unsafe.putReferenceRelease(Variables.class, name, "static");
        System.out.println(unsafe.compareAndExchangeReference(Variables.class, name, "static", null));
        System.out.println(unsafe.getAndAddInt(it, count, 3) + " " + unsafe.weakCompareAndSetInt(it, count, 2, 1));
        unsafe.putLongUnaligned(null, memory + 1, 0x8182838485868702L);
        unsafe.putByteVolatile(null, memory + 9, (byte) -1);
        unsafe.putCharVolatile(null, memory + 10, '\uffee');
        unsafe.putFloatVolatile(null, memory + 12, 1.5f);
        unsafe.fullFence();
        System.out.println(unsafe.getBoolean(null, memory + 1) + " " + unsafe.getShortUnaligned(null, memory + 7));
        System.out.println(unsafe.getByte(memory + 9) + " " + unsafe.getLongAcquire(null, memory + 8));
        unsafe.freeMemory(memory);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        handles();
        unsafe();
    }
}
