// test: disassemble --opt quick --target x86_64 --only T.first
class T {
    // A check that throws has only the handler's roots, and the cast has those of both ways. The
    // method gives its caller's registers back, since a callee that throws does not.
    static Object first(Object[] items, Object fallback) {
        try {
            return (String) items[0];
        } catch (RuntimeException e) {
            return fallback;
        }
    }
}
