// Threads that C has made, in states that the runtime did not choose.
// jvm-only
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public class NativeThreads {
    // As in the C file.
    static final int PLAIN = 0, BLOCKING_SIGNALS = 1, ROUNDING_UP = 2, IN_DESTRUCTOR = 3, NEVER_DETACHING = 4;

    /** Runs a task on a new thread, and tells whether that is left as it was before it attached. */
    static native boolean onThread(int how, int stackKib, Runnable task);

    static native void lock(Object object);

    static native void unlock(Object object);

    static native int countWithoutDeleting(Object[] array);

    static native Object popWithoutPushing(Object object);

    static native void callBack(Runnable task);

    static NativeThreads nothing;
    static volatile double one = 1, three = 3;
    static volatile int zero;
    static Thread leftBehind;
    int field;

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    static void recurseThroughC() {
        callBack(NativeThreads::recurseThroughC);
    }

    static void report(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | StackOverflowError e) {
            System.out.println(e.getClass().getName());
        }
    }

    static class Base {}

    static class Derived extends Base {}

    public static void main(String[] args) throws Exception {
        System.loadLibrary("NativeThreads");
        // Smallest first, since the C library hands out larger stacks that it has kept.
        System.out.println(onThread(PLAIN, 136, () -> zero = 0));
        System.out.println(onThread(PLAIN, 256, () -> {
            System.out.println(Stream.of(1, 2).map(it -> "<" + it + ">").collect(Collectors.joining()));
            report(() -> recurse(0));
            report(NativeThreads::recurseThroughC);
        }));
        System.out.println(onThread(BLOCKING_SIGNALS, 2048, () -> {
            report(() -> zero = nothing.field);
            report(() -> zero = 1 / zero);
        }));
        System.out.println(onThread(ROUNDING_UP, 2048, () -> System.out.println(Double.toHexString(one / three))));
        onThread(IN_DESTRUCTOR, 2048, NativeThreads::useTheRuntime);
        locksOfADetachedThread();

        onThread(NEVER_DETACHING, 256, () -> leftBehind = Thread.currentThread());
        System.gc();
        System.out.println(leftBehind.isAlive() + " " + leftBehind.getStackTrace().length);

        Object[] array = new Object[(1 << 20) + 1];
        Arrays.fill(array, "element");
        System.out.println(countWithoutDeleting(array) + " " + popWithoutPushing("kept"));
    }

    /** The first call is before the thread's destructors, and the second among them. */
    static void useTheRuntime() {
        Object made = zero++ == 0 ? new Object() {} : new Derived();
        System.out.println(StackWalker.getInstance().walk(Stream::findFirst).get().getMethodName());
        System.out.println(made.getClass().getSuperclass());
    }

    static void locksOfADetachedThread() throws InterruptedException {
        Object thin = new Object(), hashed = new Object(), left = new Object();
        hashed.hashCode();
        CountDownLatch detached = new CountDownLatch(1), entered = new CountDownLatch(1);
        // It starts first, so that it cannot take over the other's identity.
        Thread taker = new Thread(() -> {
            while (detached.getCount() > 0) Thread.yield();
            synchronized (thin) {
                synchronized (hashed) {
                    entered.countDown();
                }
            }
        });
        taker.setDaemon(true);
        taker.start();
        onThread(PLAIN, 2048, () -> {
            for (Object object : new Object[] {thin, left, hashed, thin, hashed}) lock(object);
            unlock(left);
            System.gc();
        });
        detached.countDown();
        System.out.println("released: " + entered.await(1, TimeUnit.MINUTES));
    }
}
