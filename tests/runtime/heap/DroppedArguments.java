import java.lang.ref.WeakReference;

/** An argument that its callee has dropped is collected, whichever way the call went. */
public class DroppedArguments {
    static WeakReference<Object> watched;

    interface Sink {
        void take(Object argument);
    }

    static class Base implements Sink {
        Base() {}

        Base(Object argument) {
            argument = null;
            report("constructor");
        }

        @Override
        public void take(Object argument) {
            argument = null;
            report("virtual or interface");
        }

        synchronized void takeLocked(Object argument) {
            argument = null;
            report("synchronized");
        }
    }

    static Object fresh() {
        Object object = new int[4];
        watched = new WeakReference<>(object);
        return object;
    }

    static void report(String way) {
        System.gc();
        System.out.println(way + ": " + (watched.get() == null ? "collected" : "alive"));
    }

    static void drop(Object argument) {
        argument = null;
        report("static");
    }

    static void dropLast(long a, long b, long c, long d, long e, long f, long g, Object argument) {
        argument = null;
        report("on the stack");
    }

    static void fail(Object argument) {
        argument = null;
        report("read by a handler");
        throw new IllegalStateException();
    }

    public static void main(String[] args) {
        Base base = new Base();
        Sink sink = base;
        // The first round links the calls.
        for (int round = 0; round < 2; round++) {
            drop(fresh());
            dropLast(1, 2, 3, 4, 5, 6, 7, fresh());
            new Base(fresh());
            base.take(fresh());
            sink.take(fresh());
            base.takeLocked(fresh());

            Object held = fresh();
            drop(held);
            System.out.println(held == watched.get());

            held = fresh();
            try {
                fail(held);
            } catch (IllegalStateException e) {
                System.out.println(held == watched.get());
            }
        }
    }
}
