package android.util;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Keeps what was used last, up to a total size. What a subclass overrides is called without the lock, but for {@code sizeOf}. */
public class LruCache<K, V> {
    private final LinkedHashMap<K, V> map = new LinkedHashMap<>(16, 0.75f, true);
    private int size;
    private int maxSize;
    private int puts;
    private int creations;
    private int evictions;
    private int hits;
    private int misses;

    public LruCache(int maxSize) {
        this.maxSize = positive(maxSize);
    }

    protected V create(K key) {
        return null;
    }

    protected int sizeOf(K key, V value) {
        return 1;
    }

    protected void entryRemoved(boolean isEvicted, K key, V old, V replacement) {}

    public final V get(K key) {
        synchronized (this) {
            V found = map.get(Objects.requireNonNull(key, "key == null"));
            if (found != null) {
                hits++;
                return found;
            }
            misses++;
        }
        V made = create(key);
        if (made == null) {
            return null;
        }
        V rival;
        synchronized (this) {
            creations++;
            rival = map.putIfAbsent(key, made);
            size += rival == null ? weigh(key, made) : 0;
        }
        if (rival != null) {
            entryRemoved(false, key, made, rival);
            return rival;
        }
        trimToSize(maxSize());
        return made;
    }

    public final V put(K key, V value) {
        if (key == null || value == null) {
            throw new NullPointerException("key == null || value == null");
        }
        V old;
        synchronized (this) {
            puts++;
            size += weigh(key, value);
            old = map.put(key, value);
            size -= weigh(key, old);
        }
        if (old != null) {
            entryRemoved(false, key, old, value);
        }
        trimToSize(maxSize());
        return old;
    }

    public final V remove(K key) {
        V old;
        synchronized (this) {
            old = map.remove(Objects.requireNonNull(key, "key == null"));
            size -= weigh(key, old);
        }
        if (old != null) {
            entryRemoved(false, key, old, null);
        }
        return old;
    }

    public void trimToSize(int limit) {
        while (true) {
            K key;
            V value;
            synchronized (this) {
                if (size <= limit || map.isEmpty()) {
                    return;
                }
                key = map.keySet().iterator().next();
                value = map.remove(key);
                size -= weigh(key, value);
                evictions++;
            }
            entryRemoved(true, key, value, null);
        }
    }

    public void resize(int maxSize) {
        synchronized (this) {
            this.maxSize = positive(maxSize);
        }
        trimToSize(maxSize);
    }

    public final void evictAll() {
        trimToSize(-1);
    }

    public final synchronized Map<K, V> snapshot() {
        return new LinkedHashMap<>(map);
    }

    public final synchronized int size() {
        return size;
    }

    public final synchronized int maxSize() {
        return maxSize;
    }

    public final synchronized int hitCount() {
        return hits;
    }

    public final synchronized int missCount() {
        return misses;
    }

    public final synchronized int createCount() {
        return creations;
    }

    public final synchronized int putCount() {
        return puts;
    }

    public final synchronized int evictionCount() {
        return evictions;
    }

    @Override
    public final synchronized String toString() {
        int percent = hits == 0 ? 0 : (int) (100L * hits / (hits + misses));
        return "LruCache[maxSize=" + maxSize + ",hits=" + hits + ",misses=" + misses + ",hitRate=" + percent + "%]";
    }

    private int weigh(K key, V value) {
        int weight = value == null ? 0 : sizeOf(key, value);
        if (weight < 0) {
            throw new IllegalStateException("Negative size: " + key + "=" + value);
        }
        return weight;
    }

    private static int positive(int maxSize) {
        if (maxSize <= 0) {
            throw new IllegalArgumentException("maxSize <= 0");
        }
        return maxSize;
    }
}
