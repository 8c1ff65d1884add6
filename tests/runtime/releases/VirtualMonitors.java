// jvm-only
// releases: 25
// args: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.util.*;
import java.util.concurrent.Callable;

/** A virtual thread gives up its carrier while it holds, awaits or waits on a monitor. There is only one. */
public class VirtualMonitors {
    static final Object LOCK = new Object();
    static int count;
    static int turn;

    static Thread start(Callable<?> task) {
        return Thread.startVirtualThread(() -> {
            try {
                task.call();
            } catch (Exception e) {
                System.out.println(e.getClass().getName() + " " + Thread.holdsLock(LOCK));
            }
        });
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static synchronized Object increment() {
        int seen = count;
        synchronized (LOCK) {
            Thread.yield();
        }
        return count = seen + 1;
    }

    static Object takeTurn(int own) throws InterruptedException {
        synchronized (LOCK) {
            synchronized (LOCK) {
                while (turn != own) LOCK.wait();
            }
            turn++;
            LOCK.notifyAll();
            return null;
        }
    }

    static Object waitFor(long millis) throws InterruptedException {
        synchronized (LOCK) {
            LOCK.wait(millis);
            System.out.println("back " + Thread.holdsLock(LOCK));
            return null;
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            int own = 39 - i;
            threads.add(start(VirtualMonitors::increment));
            threads.add(start(() -> takeTurn(own)));
            increment();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(count + " " + turn);

        Thread blocked;
        synchronized (LOCK) {
            blocked = start(() -> waitFor(5));
            await(blocked, Thread.State.BLOCKED);
            System.gc();
            System.out.println(blocked.getStackTrace()[0].getMethodName());
        }
        blocked.join();

        Thread waiting = start(() -> waitFor(0));
        await(waiting, Thread.State.WAITING);
        System.gc();
        waiting.interrupt();
        waiting.join();
    }
}
