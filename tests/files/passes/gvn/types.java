// test: compile --print-after BBOpt --only T.drops* --only T.keeps*
class T {
    static CharSequence dropsCast(Object o) { return o instanceof String ? (CharSequence) o : null; }
    static String keepsDowncast(Object o) { return o instanceof CharSequence ? (String) o : null; }
    static String keepsCastAfterFailedTest(Object o) { return o instanceof String ? null : (String) o; }

    static Object[] dropsStoreCheck(Object o) { return new Object[] {o}; }
    static Comparable<?>[] dropsStoreCheckOfString() { return new Comparable<?>[] {"s"}; }
    static void keepsStoreCheckAfterCast(Object o) { ((Object[]) o)[0] = "s"; }
    // Nothing has verified that the parameter is what it is declared to be.
    static String[] keepsStoreCheckOfParameter(String s) { return new String[] {s}; }

    T next;
    int x;

    // Once the second load is the first, the test covers its check.
    void dropsNullCheck() { if (next != null) next.x = 1; }
}
