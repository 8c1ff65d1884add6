import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Parks a million virtual threads. Then two more take turns, and it prints the nanoseconds of one hand-off. */
public class Parking {
    static final int PARKED = 1_000_000;
    static final int TURNS = 1_000_000;
    static volatile int turn;

    static void parkWithin(int depth, CountDownLatch started) {
        if (depth > 0) {
            parkWithin(depth - 1, started);
            return;
        }
        started.countDown();
        while (turn >= 0) LockSupport.park();
    }

    static void takeTurns(int first, Thread[] pair) {
        for (int own = first; own < TURNS; own += 2) {
            while (turn != own) LockSupport.park();
            turn = own + 1;
            LockSupport.unpark(pair[1 - first]);
        }
    }

    static double handOff() throws InterruptedException {
        Thread[] pair = new Thread[2];
        pair[0] = Thread.ofVirtual().unstarted(() -> takeTurns(0, pair));
        pair[1] = Thread.ofVirtual().unstarted(() -> takeTurns(1, pair));
        turn = 0;
        long start = System.nanoTime();
        for (Thread thread : pair) thread.start();
        for (Thread thread : pair) thread.join();
        return (System.nanoTime() - start) / (double) TURNS;
    }

    public static void main(String[] args) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(PARKED);
        for (int i = 0; i < PARKED; i++) Thread.startVirtualThread(() -> parkWithin(5, started));
        started.await();
        double best = Double.MAX_VALUE;
        for (int round = 0; round < 4; round++) best = Math.min(best, handOff());
        System.out.println(best);
    }
}
