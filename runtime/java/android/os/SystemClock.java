package android.os;

/** Clocks that never go back. A host does not sleep as a phone does, so they all agree. */
public final class SystemClock {
    private SystemClock() {}

    public static long uptimeMillis() {
        return System.nanoTime() / 1_000_000;
    }

    public static long elapsedRealtime() {
        return uptimeMillis();
    }

    public static long elapsedRealtimeNanos() {
        return System.nanoTime();
    }

    /** An interrupt does not cut it short, and stays pending. */
    public static void sleep(long millis) {
        boolean wasInterrupted = false;
        for (long start = uptimeMillis(), left = millis; left > 0; left = millis - (uptimeMillis() - start)) {
            try {
                Thread.sleep(left);
            } catch (InterruptedException e) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
