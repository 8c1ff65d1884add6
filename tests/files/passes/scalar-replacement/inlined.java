// test: compile --print-after BBOpt --only T.drops*
import java.util.function.IntUnaryOperator;

class T {
    static final class Range {
        private int next;
        private final int end;

        Range(int end) { this.end = end; }
        boolean hasNext() { return next < end; }
        int next() { return next++; }
    }

    static int dropsIterator(int n) {
        int sum = 0;
        for (Range range = new Range(n); range.hasNext(); ) sum += range.next();
        return sum;
    }

    static int last(int... all) { return all[all.length - 1]; }
    static int dropsVarargs(int n) {
        while (n < 100) n += last(0, n);
        return n;
    }

    static int apply(IntUnaryOperator f) { return f.applyAsInt(3); }
    static int dropsLambda(int k) { return apply(x -> x * k); }
}
