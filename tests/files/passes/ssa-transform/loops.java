// test: compile --print-after SSATransform --only T.sum
class T {
    // The outer loop has phis for sum and i, the inner for sum and j, and neither for n or step.
    static int sum(int n) {
        int sum = 0, step = n;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < i; j++) {
                sum += step;
            }
        }
        return sum;
    }
}
