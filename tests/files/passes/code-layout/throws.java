// test: compile --print-after CodeLayout --only T.caught
// test: disassemble --target x86_64 --only T.half
class T {
    // The throw jumps straight to the choice of a handler, and is cold like the handler.
    static int caught(int n, RuntimeException e) {
        try {
            if (n < 0) throw e;
            return n;
        } catch (IllegalStateException expected) {
            return 0;
        }
    }

    // In the machine code, the return comes before the throw.
    static int half(int n, RuntimeException e) {
        if (n < 0) throw e;
        return n >> 1;
    }
}
