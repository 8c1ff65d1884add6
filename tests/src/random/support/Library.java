/** Small methods for random programs to call, and for the compiler to inline. */
final class Library {
    static int small(int length) {
        if (length > 20) throw new IllegalStateException();
        return length;
    }

    static int checkIndex(int index, int length) {
        if (index < 0 || index >= length) throw new IndexOutOfBoundsException();
        return index;
    }

    static int unbox(Integer box) {
        return box;
    }
}
