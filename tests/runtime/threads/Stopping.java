// jvm-only
// releases: 17
import java.lang.management.ManagementFactory;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** `Thread.stop`, `suspend` and `resume` on another thread. */
@SuppressWarnings({"deprecation", "removal"})
public class Stopping {
    static final Object LOCK = new Object();
    static volatile long turns;

    static Void spin() {
        while (true) {
            turns++;
        }
    }

    /** Reflection keeps the loop from being inlined in the block. */
    static Void spinWithLock() throws Exception {
        synchronized (LOCK) {
            return (Void) Stopping.class.getDeclaredMethod("spin").invoke(null);
        }
    }

    static Void sleep() throws InterruptedException {
        turns++;
        Thread.sleep(Long.MAX_VALUE);
        return null;
    }

    static Void await() throws InterruptedException {
        synchronized (LOCK) {
            turns++;
            LOCK.wait();
            return null;
        }
    }

    static Void park() {
        while (true) {
            turns++;
            LockSupport.park();
        }
    }

    static Thread start(Callable<Void> body) throws InterruptedException {
        turns = 0;
        Thread thread = new Thread(() -> {
            try {
                body.call();
            } catch (Throwable e) {
                System.out.println(e + ", with the lock: " + Thread.holdsLock(LOCK));
            }
        });
        thread.start();
        awaitTurn(0);
        return thread;
    }

    static void awaitTurn(long last) throws InterruptedException {
        while (turns == last) {
            Thread.sleep(1);
        }
    }

    static void stop(Thread thread) throws InterruptedException {
        thread.stop();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        stop(start(Stopping::spinWithLock));
        stop(start(Stopping::sleep));
        stop(start(Stopping::await));
        stop(start(Stopping::park));

        Thread spinner = start(Stopping::spin);
        spinner.suspend();
        long last = turns;
        Thread.sleep(20);
        System.gc();
        System.out.println((turns - last <= 1) + " " + ManagementFactory.getThreadMXBean().getThreadInfo(spinner.getId()).isSuspended());
        spinner.resume();
        awaitTurn(turns);
        spinner.suspend();
        stop(spinner);

        Thread unborn = new Thread(() -> System.out.println("not reached"));
        unborn.stop();
        unborn.start();
        unborn.join();
    }
}
