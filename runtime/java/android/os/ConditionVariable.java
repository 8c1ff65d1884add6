package android.os;

/** A gate at which threads wait until it is open. */
public class ConditionVariable {
    private boolean isOpen;

    public ConditionVariable() {}

    public ConditionVariable(boolean isOpen) {
        this.isOpen = isOpen;
    }

    public synchronized void open() {
        isOpen = true;
        notifyAll();
    }

    public synchronized void close() {
        isOpen = false;
    }

    public void block() {
        block(0);
    }

    /** Zero is for ever. */
    public synchronized boolean block(long millis) {
        long start = SystemClock.uptimeMillis();
        for (long left = millis; !isOpen && (millis == 0 || left > 0); left = millis - (SystemClock.uptimeMillis() - start)) {
            try {
                wait(millis == 0 ? 0 : left);
            } catch (InterruptedException ignored) {
                // As on Android.
            }
        }
        return isOpen;
    }
}
