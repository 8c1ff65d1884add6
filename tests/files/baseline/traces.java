// test: disassemble --opt quick --target x86_64,aarch64 --only T.chain --only T.sum
class T {
    T next;
    int weight;

    // One trace. Nothing is stored but `this`, which outlives a call, and results go straight to
    // where the call wants them.
    int chain(int scale) {
        return combine(next.next, scale + 1) + weight;
    }

    // What crosses from one trace to another is stored whenever it is assigned.
    static long sum(int[] numbers, long limit) {
        long sum = 0;
        for (int i = 0; sum < limit; i++) {
            sum += numbers[i];
        }
        return sum;
    }

    static native int combine(T node, int scale);
}
