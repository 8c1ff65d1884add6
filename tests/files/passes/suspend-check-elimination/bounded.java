// test: compile --print-after SuspendCheckElimination --only T.drops* --disable-pass LoopPeeling
class T {
    static void dropsOverArray(int[] a, int from, int to) { for (int i = from; i != to; i++) a[i] = 0; }
    static int dropsWhenShort(int x) { for (int i = 0; i < 32; i++) x *= x; return x; }
    static void dropsOnlyInner(int[] a) { for (;;) for (int i = 0; i < a.length; i++) a[i]++; }
}
