// A fast path never throws: a cold block makes the real call, under the same handler.
// test: compile --print-after Intrinsics --disable-pass Inline --only T.with*
import java.util.Arrays;
import java.util.Objects;

class T {
    static int withoutBranch(int a, float b) { return Math.min(Math.abs(a), Float.floatToIntBits(b)); }

    static int withCheck(int index, int length) { return Objects.checkIndex(index, length) + 1; }

    static int withLeaf(int[] values) { return Arrays.hashCode(values); }

    static Object withConstantClass(Object object) { return String.class.cast(object); }

    static long withHandler(long a, long b) {
        try {
            return Math.subtractExact(a, b);
        } catch (ArithmeticException e) {
            return a;
        }
    }
}
