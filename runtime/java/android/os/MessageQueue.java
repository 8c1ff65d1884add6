package android.os;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** A looper's messages, by their time and then in the order in which they were sent. */
public final class MessageQueue {
    public interface IdleHandler {
        boolean queueIdle();
    }

    private final TreeMap<Long, Deque<Message>> byTime = new TreeMap<>();
    private final List<IdleHandler> idleHandlers = new CopyOnWriteArrayList<>();
    private boolean isQuitting;

    MessageQueue() {}

    public void addIdleHandler(IdleHandler handler) {
        idleHandlers.add(Objects.requireNonNull(handler));
    }

    public void removeIdleHandler(IdleHandler handler) {
        idleHandlers.remove(handler);
    }

    public synchronized boolean isIdle() {
        return byTime.isEmpty() || byTime.firstKey() > SystemClock.uptimeMillis();
    }

    /** A time of zero puts it before all others. */
    synchronized boolean add(Message message, long when) {
        if (message.isQueued) {
            throw new IllegalStateException("This message is already in use.");
        } else if (isQuitting) {
            return false;
        }
        message.isQueued = true;
        message.when = when;
        Deque<Message> peers = byTime.computeIfAbsent(when, time -> new ArrayDeque<>());
        if (when == 0) {
            peers.addFirst(message);
        } else {
            peers.addLast(message);
        }
        notify();
        return true;
    }

    synchronized boolean has(Predicate<Message> isWanted) {
        return byTime.values().stream().flatMap(Deque::stream).anyMatch(isWanted);
    }

    synchronized void remove(Predicate<Message> isUnwanted) {
        byTime.values().forEach(peers -> peers.removeIf(isUnwanted));
        byTime.values().removeIf(Deque::isEmpty);
    }

    /** Drops the messages from this time on, and takes no more. */
    synchronized void quit(long from) {
        isQuitting = true;
        byTime.tailMap(from).clear();
        notify();
    }

    /** Waits for a message to be due. There is none once it has quit. */
    Message next() {
        if (isIdle()) {
            idleHandlers.stream().filter(handler -> !handler.queueIdle()).forEach(idleHandlers::remove);
        }
        synchronized (this) {
            boolean wasInterrupted = false;
            while (isIdle() && !isQuitting) {
                try {
                    wait(byTime.isEmpty() ? 0 : Math.max(1, byTime.firstKey() - SystemClock.uptimeMillis()));
                } catch (InterruptedException e) {
                    wasInterrupted = true;
                }
            }
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
            return byTime.isEmpty() ? null : takeFirst();
        }
    }

    private Message takeFirst() {
        Deque<Message> peers = byTime.firstEntry().getValue();
        if (peers.size() == 1) {
            byTime.pollFirstEntry();
        }
        Message message = peers.removeFirst();
        message.isQueued = false;
        return message;
    }
}
