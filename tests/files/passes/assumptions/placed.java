// test: compile --print-after SSATransform --only T.uses* --only T.needsNone*
// Each use of another class is tested, with the state that the bytecode's handler would need.
class T extends Parent {
    static int usesField(Other other, long kept) { return other.count + (int) kept; }

    static int usesStatic(int kept) { return Other.total + kept; }

    static Other usesNew() { return new Other(); }

    static int usesInTry(Other other, int onlyInHandler) {
        try {
            return other.count;
        } catch (LinkageError e) {
            return onlyInHandler;
        }
    }

    int needsNone(Object any) { return inherited + (any instanceof Other ? Other.make() : 0); }
}

class Parent { int inherited; }

class Other {
    static int total;
    int count;

    static int make() { return 1; }
}
