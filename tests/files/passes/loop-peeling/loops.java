// test: compile --print-after BBOpt --only T.clean*
class T {
    int[] a;

    // With the test at the bottom, nothing is left in the loop but the element.
    int cleanByRotation() {
        int sum = 0;
        for (int i = 0; i < this.a.length; i++) sum += this.a[i];
        return sum;
    }

    // The checks of the second row follow one that may throw, so they take a whole iteration.
    static void cleanByPeeling(double[][] m, int from, int to, int n) {
        for (int j = 0; j < n; j++) m[to][j] += m[from][j];
    }
}
