// A short inner loop starts at a multiple of 32, counted from the entry check. One with a call does not.
// test: disassemble --target x86_64 --only T.sums --only T.calls
abstract class T {
    abstract void take(int number);

    void sums(int[][] rows) {
        for (int[] row : rows) {
            int sum = 0;
            for (int number : row) sum = 31 * sum + number;
            take(sum);
        }
    }

    void calls(int count) {
        for (int i = 0; i < count; i++) take(i);
    }
}
