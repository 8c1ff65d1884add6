// test: compile --remarks=Devirtualize,Inline --only T.calls*
class T {
    int x;

    static int small(int a) { return a + 1; }
    static int dense(int a, int b) { return a / b % a / b % a / b % a / b; }
    static int wordy(int a) { return a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a; }
    static int loops(int a) { while (a > 9) a /= 2; return a; }
    static native int foreign(int a);
    int get() { return x; }

    // check: inline.java:14: Inline done: the call of T.small(I)I is inlined [in T.callsSmall(I)I]
    static int callsSmall(int a) {
        return small(a);
    }

    // check: the call of T.dense(II)I is not inlined: it is $(=\d+) instructions over budget; it would add $(=\d+), and a call outside a loop may add 0
    static int callsDense(int a) { return dense(a, a + 1); }

    // check: its bytecode is 5 bytes over the limit of 35 for a call outside a loop
    static int callsWordy(int a) { return wordy(a); }

    // check: T.loops(I)I is not inlined: it has a loop
    static int callsLoop(int a) { return loops(a); }

    // check: T.foreign(I)I is not inlined: it has no bytecode
    static int callsNative(int a) { return foreign(a); }

    // check: is not inlined: it is recursive
    static int callsItself(int a) { return callsItself(a - 1); }

    // check: Devirtualize missed: the call of T.get()I stays virtual
    // check-next: it is virtual, and a call outside a loop is not worth a guard
    static int callsVirtual(T t) { return t.get(); }

    // check: Devirtualize done: the call of T.get()I is direct, since its receiver is a T
    static int callsFresh() { return new T().get(); }

    // check: T.get()I is inlined behind a guard
    static int callsOften(T t, int n) { int sum = 0; while (n-- > 0) sum += t.get(); return sum; }
}
