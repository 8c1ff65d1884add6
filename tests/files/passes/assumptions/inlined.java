// test: compile --print-after GVN --only T.*Callee --only T.removed*
class T {
    // The callee's class is loaded and tested, though nothing else is left of the call.
    static int staticCallee(int kept) { return Other.one() + kept; }

    // The test in the copy has the caller's frame too, less what only the call reads.
    static int nestedCallee(Other other, int kept) { return read(other) + kept; }

    static int read(Other other) { return other.count; }

    // The state describes an object that is never made, and its monitor.
    static int removedObject(Other other) {
        int[] cells = {7};
        synchronized (cells) {
            return other.count + cells[0];
        }
    }
}

class Other {
    int count;

    static int one() { return 1; }
}
