package android.os;

/** What a {@link Handler} is sent. */
public final class Message {
    public int what;
    public int arg1;
    public int arg2;
    public Object obj;

    Handler target;
    Runnable callback;
    long when;
    boolean isQueued;
    private Bundle data;
    private boolean isAsynchronous;

    public static Message obtain() {
        return new Message();
    }

    public static Message obtain(Message original) {
        Message copy = obtain(original.target, original.callback);
        copy.copyFrom(original);
        return copy;
    }

    public static Message obtain(Handler target) {
        return obtain(target, 0);
    }

    public static Message obtain(Handler target, Runnable callback) {
        Message message = obtain(target);
        message.callback = callback;
        return message;
    }

    public static Message obtain(Handler target, int what) {
        return obtain(target, what, null);
    }

    public static Message obtain(Handler target, int what, Object obj) {
        return obtain(target, what, 0, 0, obj);
    }

    public static Message obtain(Handler target, int what, int arg1, int arg2) {
        return obtain(target, what, arg1, arg2, null);
    }

    public static Message obtain(Handler target, int what, int arg1, int arg2, Object obj) {
        var message = new Message();
        message.target = target;
        message.what = what;
        message.arg1 = arg1;
        message.arg2 = arg2;
        message.obj = obj;
        return message;
    }

    public void copyFrom(Message other) {
        what = other.what;
        arg1 = other.arg1;
        arg2 = other.arg2;
        obj = other.obj;
        data = other.data == null ? null : new Bundle(other.data);
    }

    /** There is no pool, so it only checks. */
    public void recycle() {
        if (isQueued) {
            throw new IllegalStateException("This message cannot be recycled because it is still in use.");
        }
    }

    public long getWhen() {
        return when;
    }

    public Handler getTarget() {
        return target;
    }

    public void setTarget(Handler target) {
        this.target = target;
    }

    public Runnable getCallback() {
        return callback;
    }

    public Bundle getData() {
        return data != null ? data : (data = new Bundle());
    }

    public Bundle peekData() {
        return data;
    }

    public void setData(Bundle data) {
        this.data = data;
    }

    public boolean isAsynchronous() {
        return isAsynchronous;
    }

    public void setAsynchronous(boolean isAsynchronous) {
        this.isAsynchronous = isAsynchronous;
    }

    public void sendToTarget() {
        target.sendMessage(this);
    }
}
