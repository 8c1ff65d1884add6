/** Locks exclude each other while they are entered again, hashed, inflated and moved. */
public class Contention {
    static int count;

    static int nest(Object lock, int depth) {
        synchronized (lock) {
            return depth == 0 ? 0 : 1 + nest(lock, depth - 1);
        }
    }

    static void race(Object lock, boolean hashes) throws InterruptedException {
        count = 0;
        int[][] seen = new int[4][];
        Thread[] threads = new Thread[seen.length];
        for (int t = 0; t < threads.length; t++) {
            int me = t;
            threads[t] = new Thread(() -> {
                for (int i = 0; i < 5000; i++) {
                    synchronized (lock) {
                        int before = count;
                        if (i % 500 == 0) Thread.yield();
                        count = before + nest(lock, 1);
                    }
                    if (hashes && i == 2500) seen[me] = new int[] {lock.hashCode()};
                }
            });
            threads[t].start();
        }
        System.gc();
        for (Thread thread : threads) thread.join();
        System.out.println(count + " " + Thread.holdsLock(lock));
        if (hashes) for (int[] hash : seen) System.out.println(hash[0] == lock.hashCode());
    }

    public static void main(String[] args) throws Exception {
        race(new Object(), false);
        race(new Object(), true);
        race(Contention.class, true);

        Object lock = new Object();
        System.out.println(nest(lock, 600) + " " + Thread.holdsLock(lock));
        int hash;
        synchronized (lock) {
            hash = System.identityHashCode(lock);
            System.out.println(Thread.holdsLock(lock));
        }
        System.gc();
        System.out.println((hash == lock.hashCode()) + " " + System.identityHashCode(null));
    }
}
