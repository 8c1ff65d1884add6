// test: compile --opt quick --print-after LocalOpt --only T.known --only T.doubtful --only T.below
class T {
    int x;

    // No check stays but the first of `other`.
    Object[] known(T other, T tested) {
        other.x = x / 2 + other.x;
        if (tested == null) {
            throw null;
        }
        tested.x = 0;
        return new Object[] {new String[] {"a", null}, other};
    }

    // All stay: the variable has been assigned, an index is past the end, and a string array may
    // not hold an object.
    static void doubtful(T node, T other, Object item) {
        node.x = 1;
        node = other;
        node.x = 2;
        Object[] strings = new String[1];
        strings[1] = item;
    }

    // The branch tests the doubles themselves, and is taken for NaN.
    static int below(double a, double b) {
        return a < b ? 3 : 4;
    }
}
