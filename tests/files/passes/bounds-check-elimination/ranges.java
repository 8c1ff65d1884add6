// test: compile --print-after BoundsCheckElimination --only T.drops* --disable-pass LoopPeeling
class T {
    static void dropsUpwards(int[] a) { for (int i = 0; i < a.length; i += 2) a[i] = i; }
    static void dropsDownwards(int[] a) { for (int i = a.length - 1; i >= 0; i--) a[i] = i; }
    static void dropsNeighbours(int[] a) { for (int i = 1; i < a.length - 1; i++) a[i - 1] = a[i + 1]; }
    static void dropsMirrored(int[] a) { for (int i = 0; i < a.length; i++) a[a.length - 1 - i] = i; }
    static int dropsCompared(int[] a, int i) { return i >= 0 && i < a.length ? a[i] : 0; }
    static int dropsMasked(int[] a, int hash) { return a.length != 0 ? a[hash & a.length - 1] : 0; }
    static int dropsRemainder(int[] a, int hash) { return a[(hash >>> 1) % a.length]; }

    static int[] dropsNew(int n) {
        int[] a = new int[n + 1];
        for (int i = 0; i < n; i++) a[i + 1] = i;
        return a;
    }

    static void dropsOwnTest(int[] a, RuntimeException e) {
        for (int i = 0; i < a.length; i++) {
            if (i < 0) throw e;
            a[i] = i;
        }
    }
}
