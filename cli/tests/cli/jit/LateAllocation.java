/** An object that the compiler has removed is needed after all, when the heap is full. */
public class LateAllocation {
    static class Point { long x, y, z; }

    static final Object OUTER = new Object(), INNER = new Object();
    static Object[] chain;
    static int open;

    static void fill() {
        try {
            while (true) chain = new Object[] {chain};
        } catch (OutOfMemoryError e) {
            // It stays full.
        }
    }

    static Point closes(boolean escapes) {
        open++;
        try {
            Point point = new Point();
            return escapes ? point : null;
        } finally {
            open--;
        }
    }

    static synchronized Point inner(boolean escapes, Object lock) {
        synchronized (lock) {
            Point point = new Point();
            synchronized (point) {
                if (escapes) return point;
            }
        }
        return null;
    }

    static Point outer(boolean escapes, Object lock) {
        synchronized (lock) {
            return inner(escapes, INNER);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int turn = 0; turn < 300; turn++) {
            closes(false);
            outer(false, OUTER);
        }

        // A thread that has just had the error could still allocate a little.
        Thread filler = new Thread(LateAllocation::fill);
        filler.start();
        filler.join();
        try {
            closes(true);
        } catch (OutOfMemoryError e) {
            // Either outcome is right.
        }
        chain = null;
        System.out.println("still open: " + open);

        // This also takes what is kept for errors.
        synchronized (OUTER) {
            for (int turn = 0; turn < 12; turn++) fill();
            try {
                outer(true, OUTER);
            } catch (OutOfMemoryError e) {
                // So it is here.
            }
            chain = null;
            System.out.println("the caller's lock is held: " + Thread.holdsLock(OUTER));
        }
        for (Object lock : new Object[] {OUTER, INNER, LateAllocation.class}) {
            System.out.println("held: " + Thread.holdsLock(lock));
        }
    }
}
