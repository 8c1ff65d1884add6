// test: compile --print-after Resolve --only Sub.* --only Leaf.* --only Plain.*
// A class needs no check only where the thread must have waited for it, or nothing can delay it.
class Base {
    static int x = Integer.getInteger("x");
    static int get() { return x; }
}

class Sub extends Base {
    static int y;
    Sub() { y = 1; }
    static int both() { return y + get(); }
}

final class Leaf extends Base {
    static int z;
    Leaf() { z = get(); }
}

class Plain {
    static int count;
    Plain() { count++; }
}
