package android.os;

import java.util.Objects;
import java.util.function.Predicate;

/** Sends messages to a looper, and handles them on its thread. */
public class Handler {
    public interface Callback {
        boolean handleMessage(Message message);
    }

    private final Looper looper;
    private final Callback callback;

    public Handler() {
        this((Callback) null);
    }

    public Handler(Callback callback) {
        this(ownLooper(), callback);
    }

    public Handler(Looper looper) {
        this(looper, null);
    }

    public Handler(Looper looper, Callback callback) {
        this.looper = Objects.requireNonNull(looper);
        this.callback = callback;
    }

    public static Handler createAsync(Looper looper) {
        return new Handler(looper);
    }

    public static Handler createAsync(Looper looper, Callback callback) {
        return new Handler(looper, callback);
    }

    public final Looper getLooper() {
        return looper;
    }

    public void handleMessage(Message message) {}

    public void dispatchMessage(Message message) {
        if (message.callback != null) {
            message.callback.run();
        } else if (callback == null || !callback.handleMessage(message)) {
            handleMessage(message);
        }
    }

    public final Message obtainMessage() {
        return Message.obtain(this);
    }

    public final Message obtainMessage(int what) {
        return Message.obtain(this, what);
    }

    public final Message obtainMessage(int what, Object obj) {
        return Message.obtain(this, what, obj);
    }

    public final Message obtainMessage(int what, int arg1, int arg2) {
        return Message.obtain(this, what, arg1, arg2);
    }

    public final Message obtainMessage(int what, int arg1, int arg2, Object obj) {
        return Message.obtain(this, what, arg1, arg2, obj);
    }

    public boolean sendMessageAtTime(Message message, long uptimeMillis) {
        message.target = this;
        return looper.getQueue().add(message, uptimeMillis);
    }

    public final boolean sendMessageAtFrontOfQueue(Message message) {
        message.target = this;
        return looper.getQueue().add(message, 0);
    }

    public final boolean sendMessageDelayed(Message message, long millis) {
        long now = SystemClock.uptimeMillis();
        return sendMessageAtTime(message, now + Math.min(Math.max(millis, 0), Long.MAX_VALUE - now));
    }

    public final boolean sendMessage(Message message) {
        return sendMessageDelayed(message, 0);
    }

    public final boolean sendEmptyMessage(int what) {
        return sendMessage(obtainMessage(what));
    }

    public final boolean sendEmptyMessageDelayed(int what, long millis) {
        return sendMessageDelayed(obtainMessage(what), millis);
    }

    public final boolean sendEmptyMessageAtTime(int what, long uptimeMillis) {
        return sendMessageAtTime(obtainMessage(what), uptimeMillis);
    }

    public final boolean post(Runnable task) {
        return postDelayed(task, 0);
    }

    public final boolean postDelayed(Runnable task, long millis) {
        return postDelayed(task, null, millis);
    }

    public final boolean postDelayed(Runnable task, Object token, long millis) {
        return sendMessageDelayed(messageFor(task, token), millis);
    }

    public final boolean postAtTime(Runnable task, long uptimeMillis) {
        return postAtTime(task, null, uptimeMillis);
    }

    public final boolean postAtTime(Runnable task, Object token, long uptimeMillis) {
        return sendMessageAtTime(messageFor(task, token), uptimeMillis);
    }

    public final boolean postAtFrontOfQueue(Runnable task) {
        return sendMessageAtFrontOfQueue(messageFor(task, null));
    }

    public final boolean hasMessages(int what) {
        return hasMessages(what, null);
    }

    public final boolean hasMessages(int what, Object token) {
        return looper.getQueue().has(own(token).and(it -> it.what == what));
    }

    public final boolean hasCallbacks(Runnable task) {
        return looper.getQueue().has(own(null).and(it -> it.callback == task));
    }

    public final void removeMessages(int what) {
        removeMessages(what, null);
    }

    public final void removeMessages(int what, Object token) {
        looper.getQueue().remove(own(token).and(it -> it.what == what));
    }

    public final void removeCallbacks(Runnable task) {
        removeCallbacks(task, null);
    }

    public final void removeCallbacks(Runnable task, Object token) {
        looper.getQueue().remove(own(token).and(it -> task != null && it.callback == task));
    }

    public final void removeCallbacksAndMessages(Object token) {
        looper.getQueue().remove(own(token));
    }

    /** Its own messages that have this object, unless that is null. */
    private Predicate<Message> own(Object token) {
        return message -> message.target == this && (token == null || message.obj == token);
    }

    private Message messageFor(Runnable task, Object token) {
        Message message = Message.obtain(this, task);
        message.obj = token;
        return message;
    }

    private static Looper ownLooper() {
        if (Looper.myLooper() == null) {
            throw new RuntimeException(
                "Can't create handler inside thread " + Thread.currentThread() + " that has not called Looper.prepare()");
        }
        return Looper.myLooper();
    }
}
