// test: compile --remarks=ScalarReplacement,WriteBarrierElimination,LICM --exclude T.<init>
class T {
    static Object kept;
    Object link;
    int x;

    // check: the new T goes: it does not escape
    static int local(int a) { T t = new T(); t.x = a; return t.x; }

    // check-next: the new T stays: it is returned
    // check-next: the store to T.link needs no barrier
    static T returned(Object o) { T t = new T(); t.link = o; return t; }

    // check-next: the new T stays: it is stored in a field or an array
    static void stored() { kept = new T(); }

    // check-next: stays: its length is not a constant of at most 16
    static int sized(int n) { return (new int[n])[0]; }

    // check: the store to T.link keeps its barrier
    void link(Object o) { link = o; }

    // check: the load of T.x moves out of the loop
    int hoisted(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += x ^ i; return sum; }

    // check: the load of T.x stays in the loop: the loop may write to what it reads
    void aliased(T other, int n) { for (int i = 0; i < n; i++) { other.x = i; n -= x; } }

    // check: the loop is left alone: it makes a call that is not inlined
    static void calling(int n) { while (n-- > 0) Thread.yield(); }
}
