// test: compile --print-after NullCheckElimination --only T.lazy --only T.sometimes
class T {
    int x;

    // No check.
    static int lazy(T t) {
        if (t == null) t = new T();
        return t.x;
    }

    // Both checks stay.
    static int sometimes(T t, boolean early) {
        if (early) t.x = 1;
        return t.x;
    }
}
