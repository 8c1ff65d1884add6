package android.util;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Values in the order of their numbers, which is how all sparse arrays and array maps keep theirs. */
final class SortedEntries<V> {
    private long[] keys = {};
    final List<V> values = new ArrayList<>();

    SortedEntries<V> copy() {
        var copy = new SortedEntries<V>();
        copy.keys = keys.clone();
        copy.values.addAll(values);
        return copy;
    }

    int size() {
        return values.size();
    }

    /** The index of an entry with this key, or the complement of where it would go. */
    int indexOf(long key) {
        return Arrays.binarySearch(keys, 0, size(), key);
    }

    long keyAt(int index) {
        return keys[checked(index)];
    }

    V valueAt(int index) {
        return values.get(checked(index));
    }

    V setValueAt(int index, V value) {
        return values.set(checked(index), value);
    }

    V get(long key, V absent) {
        int index = indexOf(key);
        return index < 0 ? absent : values.get(index);
    }

    void put(long key, V value) {
        int index = indexOf(key);
        if (index < 0) {
            insert(~index, key, value);
        } else {
            values.set(index, value);
        }
    }

    void insert(int index, long key, V value) {
        if (size() == keys.length) {
            keys = Arrays.copyOf(keys, 2 * size() + 4);
        }
        System.arraycopy(keys, index, keys, index + 1, size() - index);
        keys[index] = key;
        values.add(index, value);
    }

    void remove(long key) {
        int index = indexOf(key);
        if (index >= 0) {
            removeAt(index);
        }
    }

    V removeAt(int index) {
        System.arraycopy(keys, checked(index) + 1, keys, index, size() - index - 1);
        return values.remove(index);
    }

    int indexOfSame(V value) {
        for (int i = 0; i < size(); i++) {
            if (values.get(i) == value) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public String toString() {
        var text = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < size(); i++) {
            text.add(keys[i] + "=" + values.get(i));
        }
        return text.toString();
    }

    private int checked(int index) {
        if (index < 0 || index >= size()) {
            throw new ArrayIndexOutOfBoundsException(index);
        }
        return index;
    }
}
