/** Methods of each shape that skips the passes, and near misses. */
public class Trivial {
    boolean z;
    byte b;
    char c;
    short s;
    int i;
    long j;
    float f;
    double d;
    Object l;
    volatile long shared;
    static int global = 5;

    boolean z() { return z; }
    void z(boolean value) { z = value; }
    byte b() { return b; }
    void b(byte value) { b = value; }
    char c() { return c; }
    void c(char value) { c = value; }
    short s() { return s; }
    void s(short value) { s = value; }
    int i() { return i; }
    void i(int value) { i = value; }
    long j() { return j; }
    void j(long value) { j = value; }
    float f() { return f; }
    void f(float value) { f = value; }
    double d() { return d; }
    void d(double value) { d = value; }
    Object l() { return l; }
    void l(Object value) { l = value; }

    void empty() {}
    static void emptyWithStackArguments(int a, int b, int c, int d, int e, long f) {}
    boolean yes() { return true; }
    static byte minusOne() { return -1; }
    static char letter() { return '\uffff'; }
    static long wide() { return 0x1234_5678_9abc_def0L; }
    static float minusZero() { return -0f; }
    static double zero() { return 0; }
    static double third() { return 1.0 / 3; }
    static Object nothing() { return null; }
    Trivial self() { return this; }
    static int second(int a, int b) { return b; }
    static double second(double a, double b) { return b; }
    static Object sixth(int a, long b, int c, int d, int e, Object f) { return f; }
    static byte narrowed(int x) { return (byte) x; }
    byte narrowedField() { return (byte) i; }
    void clear() { l = null; }
    void seven() { s = 7; }
    void keepSelf() { l = this; }
    void fifth(int a, int b, int c, int d, Object e) { l = e; }
    Trivial chained(int value) { i = value; return this; }
    int exchange(int value) { int old = i; i = value; return old; }
    int storeThenLoad(int value) { i = value; return i; }
    void copy() { i = b; }
    void both(int value) { i = value; j = 0; }
    int others(Trivial other) { return other.i; }
    static int first(Trivial other) { return other.i; }
    long shared() { return shared; }
    int global() { return global; }
    synchronized int locked() { return i; }

    public static void main(String[] args) {
        Trivial t = new Trivial();
        for (long n : new long[] {-1, 0x1234_5678_9abc_8080L}) {
            t.z((n & 1) != 0);
            t.b((byte) n);
            t.c((char) n);
            t.s((short) n);
            t.i((int) n);
            t.j(n);
            t.f(n);
            t.d(n);
            t.l(new StringBuilder().append(n));
            Probe.collect();
            Probe.print(t.z() + " " + t.b() + " " + (int) t.c() + " " + t.s() + " " + t.i() + " " + t.j() + " "
                    + Probe.bits(t.f()) + " " + Probe.bits(t.d()) + " " + t.l() + " " + t.narrowedField());
        }
        t.empty();
        emptyWithStackArguments(1, 2, 3, 4, 5, 6);
        Probe.print(t.yes() + " " + minusOne() + " " + (int) letter() + " " + wide() + " " + nothing());
        Probe.print(Probe.bits(minusZero()) + " " + Probe.bits(zero()) + " " + Probe.bits(third()));
        Probe.print(second(1, 2) + " " + Probe.bits(second(1.0, 2.0)) + sixth(1, 2, 3, 4, 5, "f") + narrowed(200));
        t.clear();
        t.seven();
        Probe.print(t.l + " " + t.s + " " + t.chained(3).self().exchange(4) + t.i + t.storeThenLoad(5));
        t.keepSelf();
        Probe.print("self", "" + (t.l == t));
        t.fifth(1, 2, 3, 4, new StringBuilder("fifth"));
        t.copy();
        Probe.print(t.l + " " + t.locked() + " " + t.shared() + " " + t.global());
        t.both(9);
        Probe.print(t.others(t) + " " + first(t) + " " + t.j);
        Probe.attempt("other's", () -> t.others(null));
        Probe.attempt("static", () -> first(null));
        Probe.attempt("empty", () -> ((Trivial) nothing()).empty());
    }
}
