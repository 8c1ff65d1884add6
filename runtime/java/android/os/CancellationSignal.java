package android.os;

/** Lets one thread cancel what another does. */
public final class CancellationSignal {
    public interface OnCancelListener {
        void onCancel();
    }

    private volatile boolean isCanceled;
    private OnCancelListener listener;

    public boolean isCanceled() {
        return isCanceled;
    }

    public void throwIfCanceled() {
        if (isCanceled) {
            throw new OperationCanceledException();
        }
    }

    public synchronized void cancel() {
        boolean isFirst = !isCanceled;
        isCanceled = true;
        if (isFirst && listener != null) {
            listener.onCancel();
        }
    }

    public synchronized void setOnCancelListener(OnCancelListener listener) {
        boolean isNew = this.listener != listener;
        this.listener = listener;
        if (isNew && isCanceled && listener != null) {
            listener.onCancel();
        }
    }
}
