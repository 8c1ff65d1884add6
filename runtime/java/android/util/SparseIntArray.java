package android.util;

/** Values of type {@code int} by keys of type {@code int}, in the order of those. */
public class SparseIntArray implements Cloneable {
    private SortedEntries<Integer> entries = new SortedEntries<>();

    public SparseIntArray() {}

    public SparseIntArray(int capacity) {}

    public int size() {
        return entries.size();
    }

    public int get(int key) {
        return get(key, 0);
    }

    public int get(int key, int absent) {
        return entries.get(key, absent);
    }

    public void put(int key, int value) {
        entries.put(key, value);
    }

    public void append(int key, int value) {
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

    public int valueAt(int index) {
        return entries.valueAt(index);
    }

    public void setValueAt(int index, int value) {
        entries.setValueAt(index, value);
    }

    public int indexOfKey(int key) {
        return entries.indexOf(key);
    }

    public int indexOfValue(int value) {
        return entries.values.indexOf(value);
    }

    public void clear() {
        entries.values.clear();
    }

    @Override
    public SparseIntArray clone() {
        var copy = new SparseIntArray();
        copy.entries = entries.copy();
        return copy;
    }

    @Override
    public String toString() {
        return entries.toString();
    }
}
