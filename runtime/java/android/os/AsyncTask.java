package android.os;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Work on another thread, whose progress and result come to the main looper. */
@SuppressWarnings("unchecked")
public abstract class AsyncTask<Params, Progress, Result> {
    public enum Status { PENDING, RUNNING, FINISHED }

    public static final Executor THREAD_POOL_EXECUTOR = Executors.newCachedThreadPool(AsyncTask::daemon);
    public static final Executor SERIAL_EXECUTOR = Executors.newSingleThreadExecutor(AsyncTask::daemon);

    private volatile Status status = Status.PENDING;
    private volatile boolean isCancelled;
    private Params[] params;
    /** The result is reported by whichever comes first: the work, or the end of a future that never began it. */
    private final AtomicBoolean isClaimed = new AtomicBoolean();
    private final FutureTask<Result> future = new FutureTask<>(this::work) {
        @Override
        protected void done() {
            if (!isClaimed.getAndSet(true)) {
                report(null);
            }
        }
    };

    public static void execute(Runnable task) {
        SERIAL_EXECUTOR.execute(task);
    }

    protected abstract Result doInBackground(Params... params);

    protected void onPreExecute() {}

    protected void onProgressUpdate(Progress... values) {}

    protected void onPostExecute(Result result) {}

    protected void onCancelled(Result result) {
        onCancelled();
    }

    protected void onCancelled() {}

    public final AsyncTask<Params, Progress, Result> execute(Params... params) {
        return executeOnExecutor(SERIAL_EXECUTOR, params);
    }

    public final AsyncTask<Params, Progress, Result> executeOnExecutor(Executor executor, Params... params) {
        if (status != Status.PENDING) {
            throw new IllegalStateException("Cannot execute task: a task can be executed only once");
        }
        status = Status.RUNNING;
        onPreExecute();
        this.params = params;
        executor.execute(future);
        return this;
    }

    protected final void publishProgress(Progress... values) {
        if (!isCancelled) {
            new Handler(Looper.getMainLooper()).post(() -> onProgressUpdate(values));
        }
    }

    public final Status getStatus() {
        return status;
    }

    public final boolean isCancelled() {
        return isCancelled;
    }

    public final boolean cancel(boolean mayInterrupt) {
        isCancelled = true;
        return future.cancel(mayInterrupt);
    }

    public final Result get() throws InterruptedException, ExecutionException {
        return future.get();
    }

    public final Result get(long time, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        return future.get(time, unit);
    }

    private Result work() {
        if (isClaimed.getAndSet(true)) {
            return null;
        }
        Result result = null;
        try {
            return result = doInBackground(params);
        } catch (RuntimeException | Error failure) {
            isCancelled = true;
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), failure);
            throw failure;
        } finally {
            report(result);
        }
    }

    private void report(Result result) {
        new Handler(Looper.getMainLooper()).post(() -> {
            if (isCancelled) {
                onCancelled(result);
            } else {
                onPostExecute(result);
            }
            status = Status.FINISHED;
        });
    }

    private static Thread daemon(Runnable task) {
        var thread = new Thread(task, "AsyncTask");
        thread.setDaemon(true);
        return thread;
    }
}
