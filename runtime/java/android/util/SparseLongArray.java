package android.util;

/** Values of type {@code long} by keys of type {@code int}, in the order of those. */
public class SparseLongArray implements Cloneable {
    private SortedEntries<Long> entries = new SortedEntries<>();

    public SparseLongArray() {}

    public SparseLongArray(int capacity) {}

    public int size() {
        return entries.size();
    }

    public long get(int key) {
        return get(key, 0);
    }

    public long get(int key, long absent) {
        return entries.get(key, absent);
    }

    public void put(int key, long value) {
        entries.put(key, value);
    }

    public void append(int key, long value) {
        put(key, value);
    }

    public void delete(int key) {
        entries.remove(key);
    }

    public void removeAt(int index) {
        entries.removeAt(index);
    }

    public int keyAt(int index) {
        return (int) entries.keyAt(index);
    }

    public long valueAt(int index) {
        return entries.valueAt(index);
    }

    public void setValueAt(int index, long value) {
        entries.setValueAt(index, value);
    }

    public int indexOfKey(int key) {
        return entries.indexOf(key);
    }

    public int indexOfValue(long value) {
        return entries.values.indexOf(value);
    }

    public void clear() {
        entries.values.clear();
    }

    @Override
    public SparseLongArray clone() {
        var copy = new SparseLongArray();
        copy.entries = entries.copy();
        return copy;
    }

    @Override
    public String toString() {
        return entries.toString();
    }
}
