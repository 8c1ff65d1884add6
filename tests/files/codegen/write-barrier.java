// A reference's card is marked after the store, but not for null.
// test: disassemble --only T.store
class T {
    Object first, second;

    static void store(T t, Object value) {
        t.first = value;
        t.second = null;
    }
}
