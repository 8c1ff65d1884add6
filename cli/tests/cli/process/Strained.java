import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import sun.misc.Signal;
import sun.misc.Unsafe;

/** Takes all that there is of something, and then goes on. */
public class Strained {
    static final List<Object> KEPT = new ArrayList<>();
    static Object[] chain;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "threads" -> threads();
            case "files" -> signal(Strained::files);
            case "buffers" -> buffers();
            case "classes" -> classes();
            case "heap" -> heap();
            case "signal" -> signal(() -> {});
            default -> {}
        }
        System.gc();
        System.out.println("goes on");
        System.exit(0);
    }

    static void threads() {
        try {
            new Thread(null, null, "huge", Long.MAX_VALUE).start();
        } catch (OutOfMemoryError e) {
            System.out.println("no huge stack");
        }
        Semaphore never = new Semaphore(0);
        int count = 0;
        try {
            for (; count < 5000; count++) {
                Thread thread = new Thread(never::acquireUninterruptibly);
                thread.setDaemon(true);
                thread.start();
            }
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage().split(":")[0]);
            System.out.println(count >= 300 ? "after hundreds" : count);
        }
    }

    static void buffers() throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        try {
            while (true) unsafe.allocateMemory(1 << 20);
        } catch (OutOfMemoryError e) {
            System.out.println(String.format("%s", "no more memory"));
        }
    }

    static void files() {
        try {
            while (true) KEPT.add(new FileInputStream("/dev/null"));
        } catch (IOException e) {
            System.out.println(KEPT.size() / 100);
        }
    }

    static void signal(Runnable before) throws InterruptedException {
        CountDownLatch signalled = new CountDownLatch(1);
        Signal signal = new Signal("USR1");
        Signal.handle(signal, it -> signalled.countDown());
        before.run();
        Signal.raise(signal);
        if (!signalled.await(1, TimeUnit.MINUTES)) throw new AssertionError("no signal has come");
    }

    static class Loader extends ClassLoader {
        /** Each class inherits the first one's methods, and has an entry for each. */
        void define(String name, String parent, int methods) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            out.writeInt(0xcafebabe);
            out.writeInt(52);
            out.writeShort(6 + methods);
            for (String text : new String[] {name, parent, "()V"}) utf(out, text);
            out.write(new byte[] {7, 0, 1, 7, 0, 2});
            for (int i = 0; i < methods; i++) utf(out, "m".concat(Integer.toString(i)));
            shorts(out, 0x21, 4, 5, 0, 0, methods);
            for (int i = 0; i < methods; i++) shorts(out, 0x101, 6 + i, 3, 0);
            shorts(out, 0);
            defineClass(name, bytes.toByteArray(), 0, bytes.size());
        }

        static void utf(DataOutputStream out, String text) throws IOException {
            out.write(1);
            out.writeUTF(text);
        }

        static void shorts(DataOutputStream out, int... values) throws IOException {
            for (int value : values) out.writeShort(value);
        }
    }

    static void classes() throws IOException {
        Loader loader = new Loader();
        loader.define("Wide", "java/lang/Object", 60_000);
        int count = 0;
        for (String parent : new String[] {"Wide", "java/lang/Object"}) {
            try {
                while (true) loader.define("C".concat(Integer.toString(count++)), parent, 0);
            } catch (OutOfMemoryError e) {
                System.out.println(e.getMessage());
            }
        }
        try {
            recurse(0);
        } catch (StackOverflowError e) {
            synchronized (e) {
                System.out.println(e.hashCode() != 0 ? "a monitor and a constant" : "");
            }
        }
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    /** The first error is due with the last of the stack. */
    static void heap() {
        try {
            heap();
        } catch (StackOverflowError e) {
            try {
                while (true) chain = new Object[] {chain};
            } catch (OutOfMemoryError full) {
                chain = null;
            }
        }
    }
}
