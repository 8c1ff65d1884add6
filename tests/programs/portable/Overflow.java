/** Runaway recursion throws StackOverflowError, which can be caught again and again. */
public class Overflow {
    static int depth;

    static int direct(int n) {
        depth++;
        return direct(n + 1) + 1;
    }

    static long withStackArguments(long a, long b, long c, long d, long e, long f, long g, Object h) {
        depth++;
        return withStackArguments(b, c, d, e, f, g, a, h) + a;
    }

    synchronized void locking() {
        depth++;
        locking();
    }

    static void counting() {
        depth++;
        try {
            counting();
        } finally {
            depth--;
        }
    }

    static Object caughtAtTheBrink(Object kept) {
        try {
            return caughtAtTheBrink(kept);
        } catch (StackOverflowError overflow) {
            return kept;
        }
    }

    static void overflow(String label, Probe.Action action) {
        depth = 0;
        Probe.attempt(label, action);
        Probe.print(depth > 100 ? "deep" : "at " + depth);
    }

    public static void main(String[] args) {
        Overflow lock = new Overflow();
        overflow("direct", () -> direct(0));
        overflow("stack arguments", () -> withStackArguments(1, 2, 3, 4, 5, 6, 7, lock));
        overflow("locking", lock::locking);
        Probe.print("locked " + Thread.holdsLock(lock));
        overflow("finally", () -> counting());
        Probe.print("kept", caughtAtTheBrink(new StringBuilder("object")));
    }
}
