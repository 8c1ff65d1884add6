import java.util.concurrent.locks.LockSupport;

/** Each way to wait shows its state, and ends by its signal, its timeout or an interrupt. */
public class Waiting {
    interface Action {
        void run() throws Exception;
    }

    static final Object LOCK = new Object();
    static int turn;

    static void attempt(Action action) {
        try {
            action.run();
            System.out.println("returned, interrupted " + Thread.interrupted());
        } catch (Exception e) {
            System.out.println(e + ", interrupted " + Thread.interrupted());
        }
    }

    static Thread reach(Thread.State state, Action action) {
        Thread thread = new Thread(() -> attempt(action));
        thread.start();
        while (thread.getState() != state) Thread.yield();
        return thread;
    }

    static void interrupt(Thread.State state, Action action) throws Exception {
        Thread thread = reach(state, action);
        thread.interrupt();
        thread.join();
        System.out.println(thread.getState() + " " + thread.isAlive());
        Thread.currentThread().interrupt();
        attempt(action);
    }

    static void await(long millis) throws InterruptedException {
        synchronized (LOCK) {
            synchronized (LOCK) {
                LOCK.wait(millis);
            }
            if (!Thread.holdsLock(LOCK)) throw new AssertionError();
        }
    }

    static void play(int side) throws InterruptedException {
        for (int i = 0; i < 300; i++) {
            synchronized (LOCK) {
                while (turn % 2 != side) LOCK.wait();
                turn++;
                LOCK.notify();
            }
        }
    }

    static void parkUntilInterrupted(long nanos) {
        while (!Thread.currentThread().isInterrupted()) {
            if (nanos == 0) LockSupport.park();
            else LockSupport.parkNanos(nanos);
        }
    }

    public static void main(String[] args) throws Exception {
        interrupt(Thread.State.WAITING, () -> await(0));
        interrupt(Thread.State.TIMED_WAITING, () -> await(Long.MAX_VALUE));
        interrupt(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interrupt(Thread.State.WAITING, () -> parkUntilInterrupted(0));
        interrupt(Thread.State.TIMED_WAITING, () -> parkUntilInterrupted(Long.MAX_VALUE));

        attempt(() -> await(5));
        attempt(() -> await(-1));
        attempt(() -> Thread.sleep(-1));
        attempt(LOCK::wait);
        attempt(LOCK::notify);
        attempt(LOCK::notifyAll);
        attempt(() -> LockSupport.parkUntil(System.currentTimeMillis() + 5));
        LockSupport.unpark(Thread.currentThread());
        attempt(LockSupport::park);

        long start = System.nanoTime();
        Thread.sleep(20);
        System.out.println(System.nanoTime() - start >= 20_000_000);

        Thread blocked;
        synchronized (LOCK) {
            blocked = reach(Thread.State.BLOCKED, () -> await(1));
        }
        blocked.join();

        Thread other = reach(Thread.State.WAITING, () -> play(1));
        play(0);
        other.join();
        System.out.println(turn);
    }
}
