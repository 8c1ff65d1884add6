package android.util;

/** Values of type {@code boolean} by keys of type {@code int}, in the order of those. */
public class SparseBooleanArray implements Cloneable {
    private SortedEntries<Boolean> entries = new SortedEntries<>();

    public SparseBooleanArray() {}

    public SparseBooleanArray(int capacity) {}

    public int size() {
        return entries.size();
    }

    public boolean get(int key) {
        return get(key, false);
    }

    public boolean get(int key, boolean absent) {
        return entries.get(key, absent);
    }

    public void put(int key, boolean value) {
        entries.put(key, value);
    }

    public void append(int key, boolean value) {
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

    public boolean valueAt(int index) {
        return entries.valueAt(index);
    }

    public void setValueAt(int index, boolean value) {
        entries.setValueAt(index, value);
    }

    public int indexOfKey(int key) {
        return entries.indexOf(key);
    }

    public int indexOfValue(boolean value) {
        return entries.values.indexOf(value);
    }

    public void clear() {
        entries.values.clear();
    }

    @Override
    public SparseBooleanArray clone() {
        var copy = new SparseBooleanArray();
        copy.entries = entries.copy();
        return copy;
    }

    @Override
    public String toString() {
        return entries.toString();
    }
}
