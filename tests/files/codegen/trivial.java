// Trivial methods have no entry check and no site.
// test: disassemble --only T.is*
class T {
    Object field;

    void isEmpty() {}

    static long isConstant() { return 42; }

    Object isGetter() { return field; }

    void isSetter(Object value) { field = value; }
}
