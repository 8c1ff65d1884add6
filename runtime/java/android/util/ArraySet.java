package android.util;

import android.text.TextUtils;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Iterator;

/** The keys of an {@link ArrayMap}. */
public final class ArraySet<E> extends AbstractSet<E> {
    private final ArrayMap<E, Boolean> map = new ArrayMap<>();

    public ArraySet() {}

    public ArraySet(int capacity) {}

    public ArraySet(ArraySet<E> other) {
        this((Collection<E>) other);
    }

    public ArraySet(Collection<? extends E> others) {
        if (others != null) {
            addAll(others);
        }
    }

    public int indexOf(Object element) {
        return map.indexOfKey(element);
    }

    public E valueAt(int index) {
        return map.keyAt(index);
    }

    public E removeAt(int index) {
        E element = valueAt(index);
        map.removeAt(index);
        return element;
    }

    public void addAll(ArraySet<? extends E> other) {
        super.addAll(other);
    }

    public void ensureCapacity(int capacity) {}

    @Override
    public int size() {
        return map.size();
    }

    @Override
    public boolean contains(Object element) {
        return map.containsKey(element);
    }

    @Override
    public boolean add(E element) {
        return map.put(element, true) == null;
    }

    @Override
    public boolean remove(Object element) {
        return map.remove(element) != null;
    }

    @Override
    public Iterator<E> iterator() {
        return map.keySet().iterator();
    }

    @Override
    public String toString() {
        return "{" + TextUtils.join(", ", this) + "}";
    }
}
