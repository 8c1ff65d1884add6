// test: compile --opt quick --print-after Intrinsics --only T.sum
class T {
    // Before SSA, the fast path and the call both assign the result.
    static int sum(int a, int b) {
        a = Math.addExact(a, b);
        return a;
    }
}
