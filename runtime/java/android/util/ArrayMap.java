package android.util;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;

/** A map whose entries have indices. They are in the order of their keys' hashes, as on Android. */
public final class ArrayMap<K, V> extends AbstractMap<K, V> {
    private final SortedEntries<Entry<K, V>> entries = new SortedEntries<>();

    public ArrayMap() {}

    public ArrayMap(int capacity) {}

    public ArrayMap(ArrayMap<K, V> other) {
        if (other != null) {
            putAll(other);
        }
    }

    /** The index of a key, or the complement of where it would go. */
    public int indexOfKey(Object key) {
        int hash = Objects.hashCode(key);
        int index = entries.indexOf(hash);
        if (index < 0) {
            return index;
        }
        while (index > 0 && entries.keyAt(index - 1) == hash) {
            index--;
        }
        for (; index < size() && entries.keyAt(index) == hash; index++) {
            if (Objects.equals(key, keyAt(index))) {
                return index;
            }
        }
        return ~index;
    }

    public int indexOfValue(Object value) {
        return new ArrayList<>(values()).indexOf(value);
    }

    public K keyAt(int index) {
        return entries.valueAt(index).getKey();
    }

    public V valueAt(int index) {
        return entries.valueAt(index).getValue();
    }

    public V setValueAt(int index, V value) {
        return entries.valueAt(index).setValue(value);
    }

    public V removeAt(int index) {
        return entries.removeAt(index).getValue();
    }

    @Override
    public int size() {
        return entries.size();
    }

    @Override
    public boolean containsKey(Object key) {
        return indexOfKey(key) >= 0;
    }

    @Override
    public V get(Object key) {
        int index = indexOfKey(key);
        return index < 0 ? null : valueAt(index);
    }

    @Override
    public V put(K key, V value) {
        int index = indexOfKey(key);
        if (index >= 0) {
            return setValueAt(index, value);
        }
        entries.insert(~index, Objects.hashCode(key), new SimpleEntry<>(key, value));
        return null;
    }

    public void putAll(ArrayMap<? extends K, ? extends V> other) {
        super.putAll(other);
    }

    @Override
    public V remove(Object key) {
        int index = indexOfKey(key);
        return index < 0 ? null : removeAt(index);
    }

    @Override
    public void clear() {
        entries.values.clear();
    }

    public void ensureCapacity(int capacity) {}

    public boolean containsAll(Collection<?> keys) {
        return keySet().containsAll(keys);
    }

    public boolean removeAll(Collection<?> keys) {
        return keySet().removeAll(keys);
    }

    public boolean retainAll(Collection<?> keys) {
        return keySet().retainAll(keys);
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public int size() {
                return entries.size();
            }

            @Override
            public Iterator<Entry<K, V>> iterator() {
                return new Iterator<>() {
                    private int next;

                    @Override
                    public boolean hasNext() {
                        return next < entries.size();
                    }

                    @Override
                    public Entry<K, V> next() {
                        if (!hasNext()) {
                            throw new NoSuchElementException();
                        }
                        return entries.valueAt(next++);
                    }

                    @Override
                    public void remove() {
                        entries.removeAt(--next);
                    }
                };
            }
        };
    }
}
