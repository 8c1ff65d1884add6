package android.util;

/** Objects by keys of type {@code int}, in the order of those. */
public class SparseArray<E> implements Cloneable {
    private SortedEntries<E> entries = new SortedEntries<>();

    public SparseArray() {}

    public SparseArray(int capacity) {}

    public int size() {
        return entries.size();
    }

    public E get(int key) {
        return get(key, null);
    }

    public E get(int key, E absent) {
        return entries.get(key, absent);
    }

    public void put(int key, E value) {
        entries.put(key, value);
    }

    public void append(int key, E value) {
        put(key, value);
    }

    public void delete(int key) {
        entries.remove(key);
    }

    public void remove(int key) {
        delete(key);
    }

    public boolean contains(int key) {
        return indexOfKey(key) >= 0;
    }

    public void removeAt(int index) {
        entries.removeAt(index);
    }

    public int keyAt(int index) {
        return (int) entries.keyAt(index);
    }

    public E valueAt(int index) {
        return entries.valueAt(index);
    }

    public void setValueAt(int index, E value) {
        entries.setValueAt(index, value);
    }

    public int indexOfKey(int key) {
        return entries.indexOf(key);
    }

    public int indexOfValue(E value) {
        return entries.indexOfSame(value);
    }

    public void clear() {
        entries.values.clear();
    }

    @Override
    public SparseArray<E> clone() {
        var copy = new SparseArray<E>();
        copy.entries = entries.copy();
        return copy;
    }

    @Override
    public String toString() {
        return entries.toString();
    }
}
