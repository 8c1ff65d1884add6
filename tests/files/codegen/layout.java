// The likely side falls through into the loop, and the paths that throw come last.
// test: disassemble --only T.sum
class T {
    static int sum(int count, RuntimeException refusal) {
        if (count < 0) {
            throw refusal;
        }
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += i;
        }
        return sum;
    }
}
