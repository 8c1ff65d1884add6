// test: compile --print-after GVN --only T.*Ways --only T.*First
// A test goes if every way to it has tested the class or a subclass.
class T {
    static int bothWays(Base a, Base b, Base c, boolean which) {
        return (which ? a.count : b.count + 1) + c.count;
    }

    static int notAllWays(Base a, Base c, boolean which) {
        return (which ? a.count : 1) + c.count;
    }

    static int subclassFirst(Derived derived, Base base) { return derived.more + base.count; }

    static int superclassFirst(Derived derived, Base base) { return base.count + derived.more; }
}

class Base { int count; }

class Derived extends Base { int more; }
