package android.os;

/** A thread's loop over its messages. Unless the program prepares a main looper, one runs on a daemon thread. */
public final class Looper {
    private static final ThreadLocal<Looper> OWN = new ThreadLocal<>();
    private static Looper main;

    private final MessageQueue queue = new MessageQueue();
    private final Thread thread = Thread.currentThread();

    private Looper() {}

    public static void prepare() {
        if (OWN.get() != null) {
            throw new RuntimeException("Only one Looper may be created per thread");
        }
        OWN.set(new Looper());
    }

    public static synchronized void prepareMainLooper() {
        if (main != null) {
            throw new IllegalStateException("The main Looper has already been prepared.");
        }
        prepare();
        main = myLooper();
    }

    public static synchronized Looper getMainLooper() {
        if (main == null) {
            var thread = new HandlerThread("main looper");
            thread.setDaemon(true);
            thread.start();
            main = thread.getLooper();
        }
        return main;
    }

    public static Looper myLooper() {
        return OWN.get();
    }

    public static MessageQueue myQueue() {
        return myLooper().queue;
    }

    public static void loop() {
        if (myLooper() == null) {
            throw new RuntimeException("No Looper; Looper.prepare() wasn't called on this thread.");
        }
        for (Message message; (message = myQueue().next()) != null; ) {
            message.target.dispatchMessage(message);
        }
    }

    public MessageQueue getQueue() {
        return queue;
    }

    public Thread getThread() {
        return thread;
    }

    public boolean isCurrentThread() {
        return thread == Thread.currentThread();
    }

    public void quit() {
        queue.quit(Long.MIN_VALUE);
    }

    public void quitSafely() {
        queue.quit(SystemClock.uptimeMillis() + 1);
    }
}
