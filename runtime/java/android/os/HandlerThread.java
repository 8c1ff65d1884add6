package android.os;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A thread that runs a looper. */
public class HandlerThread extends Thread {
    private final CompletableFuture<Looper> looper = new CompletableFuture<>();
    private final int priority;

    public HandlerThread(String name) {
        this(name, Process.THREAD_PRIORITY_DEFAULT);
    }

    public HandlerThread(String name, int priority) {
        super(name);
        this.priority = priority;
    }

    protected void onLooperPrepared() {}

    @Override
    public void run() {
        Looper.prepare();
        looper.complete(Looper.myLooper());
        Process.setThreadPriority(priority);
        onLooperPrepared();
        Looper.loop();
    }

    public Looper getLooper() {
        return isAlive() ? looper.join() : null;
    }

    public int getThreadId() {
        return isAlive() ? (int) getId() : -1;
    }

    public boolean quit() {
        return end(Looper::quit);
    }

    public boolean quitSafely() {
        return end(Looper::quitSafely);
    }

    private boolean end(Consumer<Looper> how) {
        Looper running = getLooper();
        if (running != null) {
            how.accept(running);
        }
        return running != null;
    }
}
