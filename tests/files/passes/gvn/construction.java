// test: compile --print-after GVN --only T.* --only Open.* --only Closed.*
// The mark stays only where the object may have a finalizer.
class Open {
    int x;
    Open(int x) { this.x = x * x; }
}

final class Closed {
    int x;
    Closed(int x) { this.x = x * x; }
}

final class Mortal extends Open {
    Mortal() { super(0); }
    protected void finalize() { x++; }
}

class T {
    static Object plain() { return new Open(2); }
    static Object mortal() { return new Mortal(); }
}
