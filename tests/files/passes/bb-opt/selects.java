// test: compile --print-after BBOpt --only T.select* --only T.keeps*
class T {
    // javac tests for the opposite, which NaN must pass.
    static boolean selectLess(double a, double b) { return a < b; }
    static boolean selectNotLess(double a, double b) { return !(a < b); }
    static long selectMax(long a, long b) { return a >= b ? a : b; }
    static int selectSign(int a) { return a < 0 ? -1 : a > 0 ? 1 : 0; }

    int x;

    static int keepsBranchAroundLoad(T t) { return t == null ? 0 : t.x; }
}
