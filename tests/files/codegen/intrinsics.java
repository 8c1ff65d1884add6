// A processor that lacks an operation calls a leaf. A handle is compared with the call's cache, and
// the access follows.
// test: disassemble --only T.bits --only T.rounded --only T.swap
import java.lang.invoke.VarHandle;

class T {
    static long bits(long value) { return Long.rotateLeft(Long.reverseBytes(value), 3); }

    static double rounded(double value) { return Math.floor(Math.sqrt(value)); }

    boolean swap(VarHandle handle) { return handle.compareAndSet(this, null, this); }
}
