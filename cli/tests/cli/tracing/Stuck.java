import java.util.concurrent.locks.ReentrantLock;

/** Says when two of its threads are deadlocked, and ends with its input. */
public class Stuck {
    static final ReentrantLock LOCK = new ReentrantLock();

    static synchronized void wantLock() {
        LOCK.lock();
    }

    static synchronized void wantMonitor() {}

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        start("holder", () -> {
            LOCK.lock();
            start("parked", Stuck::wantLock);
            while (!LOCK.hasQueuedThreads()) {
                Thread.yield();
            }
            wantMonitor();
        });
        while (java.lang.management.ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) {
            Thread.sleep(1);
        }
        System.out.println("stuck");
        System.in.read();
    }
}
