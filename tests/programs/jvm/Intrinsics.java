import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The library methods that become a few instructions, which differ on each target. */
public class Intrinsics {
    static final long[] INTEGERS = {
        0, 1, -1, 31, 32, 33, 64, 0x80, 0x12345678, Integer.MAX_VALUE, Integer.MIN_VALUE, 0xffffffffL,
        1L << 32, 0x0123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE,
    };
    static final double[] REALS = {
        0.0, -0.0, 0.1, 0.5, -0.5, 1.5, -2.5, 3, 0x1p31, 0x1p52 - 0.5, -0x1p63, Float.MIN_VALUE,
        Float.MAX_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
    };

    static long digest;

    public static void main(String[] args) {
        for (long x : INTEGERS) {
            for (long y : INTEGERS) {
                ints((int) x, (int) y);
                longs(x, y);
            }
            report("integers", x);
            for (long y : INTEGERS) {
                // The upper half of an int's register must not count.
                atomicInts((int) x, (int) y);
                atomicLongs(x, y);
            }
            report("atomics", x);
        }
        for (double x : REALS) {
            for (double y : REALS) {
                floats((float) x, (float) y);
                doubles(x, y);
            }
            report("reals", Probe.bits(x));
        }
    }

    static void add(long value) {
        digest = (digest ^ digest >>> 29) * 1000003 + value;
    }

    static void report(String label, long x) {
        Probe.print(label + " " + x, digest);
        digest = 0;
    }

    static void ints(int x, int y) {
        add(Integer.bitCount(x));
        add(Integer.numberOfLeadingZeros(x));
        add(Integer.numberOfTrailingZeros(x));
        add(Integer.reverse(x));
        add(Integer.reverseBytes(x));
        add(Integer.rotateLeft(x, y));
        add(Integer.rotateRight(x, y));
        add(Integer.rotateLeft(x, 33) - Integer.rotateRight(x, -5));
        add(Math.abs(x) + 3 * Math.min(x, y) + 5 * Math.max(x, y));
        add(Probe.bits(Float.intBitsToFloat(x)));
    }

    static void longs(long x, long y) {
        add(Long.bitCount(x));
        add(Long.numberOfLeadingZeros(x));
        add(Long.numberOfTrailingZeros(x));
        add(Long.reverse(x));
        add(Long.reverseBytes(x));
        add(Long.rotateLeft(x, (int) y));
        add(Long.rotateRight(x, (int) y));
        add(Long.rotateLeft(x, 65) - Long.rotateRight(x, -5));
        add(Math.abs(x) + 3 * Math.min(x, y) + 5 * Math.max(x, y));
        add(Math.multiplyHigh(x, y));
        add(Probe.bits(Double.longBitsToDouble(x)));
    }

    static void floats(float x, float y) {
        add(Probe.bits(Math.fma(x, y, -(x * y))));
        add(Probe.bits(Math.abs(x)));
        add(Probe.bits(Math.min(x, y)));
        add(Probe.bits(Math.max(x, y)));
        add(y != y ? 0 : Probe.bits(Math.copySign(x, y)));
    }

    static void doubles(double x, double y) {
        add(Probe.bits(Math.abs(x)));
        add(Probe.bits(Math.min(x, y)));
        add(Probe.bits(Math.max(x, y)));
        add(y != y ? 0 : Probe.bits(Math.copySign(x, y)));
        add(Probe.bits(Math.fma(x, y, -(x * y))));
        add(Probe.bits(Math.sqrt(x)));
        add(Probe.bits(Math.floor(x)));
        add(Probe.bits(Math.ceil(x)));
        add(Probe.bits(Math.rint(x)));
    }

    static void atomicInts(int x, int y) {
        AtomicInteger atomic = new AtomicInteger(x);
        add(atomic.compareAndSet(y, -y) ? 1 : 0);
        add(atomic.compareAndExchange(x, y));
        add(atomic.getAndAdd(y));
        add(atomic.getAndSet(x));
        atomic.lazySet(atomic.get() ^ y);
        add(atomic.decrementAndGet());
    }

    static void atomicLongs(long x, long y) {
        AtomicLong atomic = new AtomicLong(x);
        add(atomic.compareAndSet(y, -y) ? 1 : 0);
        add(atomic.compareAndExchange(x, y));
        add(atomic.getAndAdd(y));
        add(atomic.getAndSet(x));
        atomic.lazySet(atomic.get() ^ y);
        add(atomic.decrementAndGet());
    }
}
