// jvm-only
import java.util.Objects;
import java.util.function.LongSupplier;

/** The methods on numbers that are compiled to operations, on every pair of corner values. */
public class Numbers {
    static final long[] LONGS = {
        0, 1, -1, 2, 31, 32, 63, 64, -65, 0x80, 0xff00, 0x0123456789abcdefL,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE,
    };
    static final double[] DOUBLES = {
        0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999999999999994, 0.1, 10, 4503599627370497.0, 1e300,
        Double.MIN_VALUE, Float.MAX_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
    };
    static final long[] LIMITS = {
        0, 1, -1, 3037000500L, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE,
    };
    static final long[] INDICES = {-1, 0, 2, Integer.MAX_VALUE, Long.MIN_VALUE};
    static long digest;

    static void show(long... values) {
        for (long value : values) digest = digest * 1_000_003 + value;
    }

    static void showReal(double... values) {
        for (double value : values) show(Double.doubleToLongBits(value));
    }

    static void attempt(LongSupplier work) {
        try {
            show(work.getAsLong());
        } catch (RuntimeException e) {
            show(e.getMessage().hashCode(), e.getStackTrace()[0].getLineNumber());
        }
    }

    static long sumOrMix(long a, long b) {
        try {
            return Math.addExact(a, b) + Objects.checkIndex((int) a, (int) b);
        } catch (ArithmeticException | IndexOutOfBoundsException e) {
            return a ^ b;
        }
    }

    static void integers(long a, long b) {
        int i = (int) a, j = (int) b;
        show(Math.abs(a), Math.abs(i), Math.min(a, b), Math.min(i, j), Math.max(a, b), StrictMath.max(i, j));
        show(Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a));
        show(Integer.bitCount(i), Integer.numberOfLeadingZeros(i), Integer.numberOfTrailingZeros(i));
        show(Long.reverse(a), Long.reverseBytes(a), Long.rotateLeft(a, j), Long.rotateRight(a, j));
        show(Integer.reverse(i), Integer.reverseBytes(i), Integer.rotateLeft(i, j), Integer.rotateRight(i, j));
        show(Math.multiplyHigh(a, b));
        show(Float.floatToIntBits(Float.intBitsToFloat(i)), Double.doubleToLongBits(Double.longBitsToDouble(a)));
    }

    static void exact(long a, long b) {
        int i = (int) a, j = (int) b;
        attempt(() -> Math.addExact(a, b));
        attempt(() -> Math.addExact(i, j));
        attempt(() -> Math.subtractExact(a, b));
        attempt(() -> StrictMath.subtractExact(i, j));
        attempt(() -> Math.multiplyExact(a, b));
        attempt(() -> Math.multiplyExact(i, j));
        attempt(() -> Math.incrementExact(a) + Math.decrementExact(j));
        attempt(() -> Math.decrementExact(a) + Math.incrementExact(j));
        attempt(() -> Math.toIntExact(a));
    }

    static void checks(long a, long b) {
        int i = (int) a, j = (int) b;
        show(sumOrMix(a, b));
        attempt(() -> Objects.checkIndex(a, b));
        attempt(() -> Objects.checkIndex(i, j));
        attempt(() -> Objects.checkFromToIndex(i, j, 2));
        attempt(() -> Objects.checkFromIndexSize(i, j, 2));
        attempt(() -> Objects.checkFromIndexSize(1, a, b));
    }

    static void reals(double a, double b) {
        float f = (float) a, g = (float) b;
        showReal(Math.sqrt(a), Math.abs(a), Math.abs(f), Math.floor(a), Math.ceil(a), Math.rint(a));
        showReal(Math.min(a, b), Math.max(a, b), Math.min(f, g), StrictMath.max(f, g));
        showReal(Math.copySign(a, b), Math.copySign(f, g), StrictMath.copySign(1, a - a));
        showReal(Math.fma(a, b, -1), Math.fma(f, g, -1f), StrictMath.sin(a), StrictMath.log(a));
        showReal(StrictMath.atan2(a, b), StrictMath.IEEEremainder(a, b), a % b, f % g);
        show(Double.doubleToRawLongBits(a), Float.floatToRawIntBits(f));
    }

    static void report(Object subject) {
        System.out.println(subject + ": " + digest);
    }

    public static void main(String[] args) {
        for (long a : LONGS) {
            for (long b : LONGS) integers(a, b);
            report(a);
        }
        for (long a : LIMITS) {
            for (long b : LIMITS) exact(a, b);
            report(a);
        }
        for (long a : INDICES) {
            for (long b : INDICES) checks(a, b);
            report(a);
        }
        for (double a : DOUBLES) {
            for (double b : DOUBLES) reals(a, b);
            report(a);
        }
    }
}
