import java.lang.invoke.*;
import java.nio.*;

/** Variable handles on fields, elements and views, with exact and converted types. */
public class VarHandles {
    static long total;
    static String label = "a";
    int count;
    boolean flag;
    short small;
    double ratio;
    CharSequence text = "x";
    final int fixed = Integer.parseInt("4");

    static void fails(Runnable attempt) {
        try {
            attempt.run();
            System.out.println("no failure");
        } catch (RuntimeException thrown) {
            System.out.println(thrown.getClass());
        }
    }

    static VarHandle field(String name, Class<?> type) throws Exception {
        return MethodHandles.lookup().findVarHandle(VarHandles.class, name, type);
    }

    public static void main(String[] args) throws Throwable {
        VarHandles it = new VarHandles();
        VarHandle count = field("count", int.class), text = field("text", CharSequence.class);
        VarHandle fixed = field("fixed", int.class);
        VarHandle total = MethodHandles.lookup().findStaticVarHandle(VarHandles.class, "total", long.class);
        VarHandle label = MethodHandles.lookup().unreflectVarHandle(VarHandles.class.getDeclaredField("label"));
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int round = 0; round < 2000; round++) {
                    int old;
                    do old = (int) count.getVolatile(it); while (!count.compareAndSet(it, old, old + 1));
                    total.getAndAdd(1L << 32);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(it.count + " " + VarHandles.total + " " + (long) count.get(it) + " " + count.getAcquire(it));
        System.out.println((String) label.getAndSet("b") + VarHandles.label + (String) text.compareAndExchange(it, "x", "y") + it.text);
        System.out.println((boolean) field("flag", boolean.class).getAndBitwiseOr(it, true) + " " + it.flag);
        System.out.println((short) field("small", short.class).getAndAdd(it, (short) -3) + " " + it.small);
        System.out.println(field("ratio", double.class).compareAndSet(it, 0.0, 2.5) + " " + it.ratio);
        System.out.println(count.toMethodHandle(VarHandle.AccessMode.GET).invoke(it));
        System.out.println(count.describeConstable().get() + " " + total.describeConstable().get());

        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        String[] strings = {"p", null};
        element.setRelease(strings, 1, "q");
        System.out.println(element.compareAndSet(strings, 0, "p", "r") + strings[0] + element.getOpaque(strings, 1));
        byte[] bytes = new byte[16];
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN).set(bytes, 1, 0x0102030405060708L);
        VarHandle view = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
        System.out.println(Integer.toHexString((int) view.get(ByteBuffer.wrap(bytes), 2)));

        for (int round = 0; round < 2; round++) {
            fails(() -> count.set((VarHandles) null, 1));
            fails(() -> count.set("no holder", 1));
            fails(() -> count.set(it, 1L));
            fails(() -> text.set(it, new Object()));
            fails(() -> System.out.println((Integer) text.get(it)));
            fails(() -> fixed.set(it, 1));
            fails(() -> element.set(strings, 2, "s"));
            fails(() -> element.set(strings, -1, "s"));
            fails(() -> element.set(strings, 0, new Object()));
            fails(() -> text.withInvokeExactBehavior().set(it, "a String is no CharSequence"));
        }
    }
}
