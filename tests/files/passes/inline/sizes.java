// test: compile --print-after Inline --only T.inlines* --only T.keeps*
class T {
    int x;
    int[] cells;

    final int x() { return x; }
    private int next() { return x(); }
    static int natural(int n) { if (n < 0) throw new Error("below " + n); return n; }
    final int mix(int i) { return cells[i] * 31 + cells[i + 1] * 17 + cells[i + 2]; }
    static int endless(int n) { return endless(n); }
    static int sum(int[] a) { int sum = 0; for (int n : a) sum += n; return sum; }
    static class Noisy { static { System.gc(); } static int one() { return 1; } }
    static class Quiet { static int one() { return 1; } }

    int inlinesNested() { return next(); }
    int inlinesInLoop() { int i = 0; while (i < 9) i += mix(i); return i; }
    static int inlinesBehindInitCheck() { return Noisy.one() + Quiet.one(); }
    static int inlinesWithColdCall(int n) { return natural(n); }

    int keepsLarge() { return mix(0); }
    static int keepsRecursion() { return endless(1); }
    static int keepsLoop(int[] a) { int i = 0; while (i < 9) i += sum(a); return i; }
    static void keepsFence(Object o) { java.lang.ref.Reference.reachabilityFence(o); }
}
