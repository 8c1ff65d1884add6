// A class is found in the display, and an interface in the dispatch cache.
// test: disassemble --only T.cast --only T.test
class T {
    static T cast(Object object) { return (T) object; }

    static boolean test(Object object) { return object instanceof Runnable; }
}
