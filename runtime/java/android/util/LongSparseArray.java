package android.util;

/** Objects by keys of type {@code long}, in the order of those. */
public class LongSparseArray<E> implements Cloneable {
    private SortedEntries<E> entries = new SortedEntries<>();

    public LongSparseArray() {}

    public LongSparseArray(int capacity) {}

    public int size() {
        return entries.size();
    }

    public E get(long key) {
        return get(key, null);
    }

    public E get(long key, E absent) {
        return entries.get(key, absent);
    }

    public void put(long key, E value) {
        entries.put(key, value);
    }

    public void append(long key, E value) {
        put(key, value);
    }

    public void delete(long key) {
        entries.remove(key);
    }

    public void remove(long key) {
        delete(key);
    }

    public boolean contains(long key) {
        return indexOfKey(key) >= 0;
    }

    public void removeAt(int index) {
        entries.removeAt(index);
    }

    public long keyAt(int index) {
        return entries.keyAt(index);
    }

    public E valueAt(int index) {
        return entries.valueAt(index);
    }

    public void setValueAt(int index, E value) {
        entries.setValueAt(index, value);
    }

    public int indexOfKey(long key) {
        return entries.indexOf(key);
    }

    public int indexOfValue(E value) {
        return entries.indexOfSame(value);
    }

    public void clear() {
        entries.values.clear();
    }

    @Override
    public LongSparseArray<E> clone() {
        var copy = new LongSparseArray<E>();
        copy.entries = entries.copy();
        return copy;
    }

    @Override
    public String toString() {
        return entries.toString();
    }
}
