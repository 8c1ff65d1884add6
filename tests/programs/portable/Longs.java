import java.util.Arrays;

/** Every operation on longs over corner values, with variable and constant operands. */
public class Longs {
    static final long MIN = Long.MIN_VALUE;
    static final long MAX = Long.MAX_VALUE;
    static final long[] VALUES = {
        0, 1, -1, 2, -7, 32, 63, 64, 65, 0x7fffffffL, 0x80000000L, -0x80000001L, 0x100000000L,
        0x20000000000001L, 0x4000004000000001L, 0x123456789abcdef0L, MAX, MIN, MIN + 1,
    };

    public static void main(String[] args) {
        for (long x : VALUES) {
            for (long y : VALUES) {
                Probe.print(x + " " + y, Arrays.toString(variable(x, y)) + branches(x, y));
            }
            Probe.print("quotients " + x, Arrays.toString(quotients(x)));
            Probe.print("remainders " + x, Arrays.toString(remainders(x)));
            Probe.print("constant " + x, Arrays.toString(constant(x)));
            Probe.print("conversions " + x, Arrays.toString(conversions(x)));
        }
        Probe.print("folded", Arrays.toString(folded()));

        long x = 1;
        int hash = 0;
        for (int i = 0; i < 5000; i++) {
            x = x * 1664525 + 1013904223;
            hash = 31 * hash + Arrays.hashCode(quotients(x >> i)) + Arrays.hashCode(remainders(x >> i));
        }
        Probe.print("scattered", hash);
    }

    static long[] variable(long x, long y) {
        return new long[] {
            x + y, x - y, x * y, y == 0 ? 0 : x / y, y == 0 ? 0 : x % y, x & y, x | y, x ^ y, -x, ~x,
            x << y, x >> y, x >>> y, x << y | x >>> -y, x < y ? x : y, x >= y ? x : y, x < 0 ? -x : x,
            x == y ? 1 : 0, x != y ? 1 : 0, x < y ? 0 : 1, x <= y ? 1 : 0, x > y ? -1 : 7,
            Long.compare(x, y), Long.compareUnsigned(x, y),
        };
    }

    static String branches(long x, long y) {
        StringBuilder taken = new StringBuilder();
        if (x == y) taken.append(" eq");
        if (x != y) taken.append(" ne");
        if (x < y) taken.append(" lt");
        if (x <= y) taken.append(" le");
        if (x > y) taken.append(" gt");
        if (x >= y) taken.append(" ge");
        if (x - y < 0) taken.append(" wraps below");
        if (x + 1 > x) taken.append(" grows");
        if (0 < x && x < y) taken.append(" within");
        return taken.toString();
    }

    static long[] quotients(long x) {
        return new long[] {
            x / 1, x / -1, x / 2, x / -2, x / 3, x / -3, x / 4, x / 5, x / 6, x / 7, x / -7, x / 8,
            x / 9, x / 10, x / 11, x / 13, x / 16, x / -16, x / 25, x / 100, x / 125, x / 641,
            x / 1000, x / 65535, x / 65536, x / 65537, x / 0x40000000, x / -0x40000000,
            x / 0x40000001, x / MAX, x / -MAX, x / MIN, x / 0x7fffffffL, x / 0x80000000L,
            x / -0x80000000L, x / 0xffffffffL, x / 0x100000000L, x / 0x100000001L, x / 1000000007,
            x / 10000000000L, x / 0x4000000000000000L,
        };
    }

    static long[] remainders(long x) {
        return new long[] {
            x % 1, x % -1, x % 2, x % -2, x % 3, x % -3, x % 4, x % 5, x % 6, x % 7, x % -7, x % 8,
            x % 9, x % 10, x % 11, x % 13, x % 16, x % -16, x % 25, x % 100, x % 125, x % 641,
            x % 1000, x % 65535, x % 65536, x % 65537, x % 0x40000000, x % -0x40000000,
            x % 0x40000001, x % MAX, x % -MAX, x % MIN, x % 0x7fffffffL, x % 0x80000000L,
            x % -0x80000000L, x % 0xffffffffL, x % 0x100000000L, x % 0x100000001L, x % 1000000007,
            x % 10000000000L, x % 0x4000000000000000L,
        };
    }

    static long[] constant(long x) {
        return new long[] {
            x << 0, x >> 0, x >>> 0, x << 1, x >> 1, x >>> 1, x << 32, x >> 32, x >>> 32, x << 63,
            x >> 63, x >>> 63, x << 64, x >> 64, x >>> 64, x << 65, x >> 65, x >>> 65, x << -1,
            x >> -1, x >>> -1,
            x + 0, x - 0, x * 0, x & 0, x | 0, x ^ 0, x + 1, x - 1, x * 1, x & 1, x | 1, x ^ 1,
            x + -1, x - -1, x * -1, x & -1, x | -1, x ^ -1, x + 0x7fffffffL, x - 0x7fffffffL,
            x * 0x7fffffffL, x & 0x7fffffffL, x | 0x7fffffffL, x ^ 0x7fffffffL, x + 0x80000000L,
            x - 0x80000000L, x * 0x80000000L, x & 0x80000000L, x | 0x80000000L, x ^ 0x80000000L,
            x + 0xffffffffL, x - 0xffffffffL, x * 0xffffffffL, x & 0xffffffffL, x | 0xffffffffL,
            x ^ 0xffffffffL, x + MIN, x - MIN, x * MIN, x & MIN, x | MIN, x ^ MIN, 0 - x, 1 - x,
            -1 - x, 0x7fffffffL - x, 0x80000000L - x, 0xffffffffL - x, MIN - x,
            x == 0 ? 1 : 0, x != 0 ? 1 : 0, x < 0 ? 1 : 0, x <= 0 ? 1 : 0, x > 0 ? 1 : 0,
            x >= 0 ? 1 : 0, x == -1 ? 1 : 0, x != -1 ? 1 : 0, x < -1 ? 1 : 0, x <= -1 ? 1 : 0,
            x > -1 ? 1 : 0, x >= -1 ? 1 : 0, x == MIN ? 1 : 0, x != MIN ? 1 : 0, x < MIN ? 1 : 0,
            x <= MIN ? 1 : 0, x > MIN ? 1 : 0, x >= MIN ? 1 : 0, x == MAX ? 1 : 0, x != MAX ? 1 : 0,
            x < MAX ? 1 : 0, x <= MAX ? 1 : 0, x > MAX ? 1 : 0, x >= MAX ? 1 : 0,
            x - x, x ^ x, x & x, x | x, 0 << x, -1 >> x, -1 >>> x, x == 0 ? 0 : MIN / x,
        };
    }

    static long[] conversions(long x) {
        return new long[] {
            (byte) x, (short) x, (char) x, (int) x, (long) x, (byte) (char) x, (char) (byte) x,
            (int) x & 0xffffffffL, Probe.bits((float) x), Probe.bits((double) x),
        };
    }

    /** Locals hide these constants from javac, and leave them to the passes. */
    static long[] folded() {
        long min = MIN, minusOne = -1, seven = 7, far = 97;
        return new long[] {
            min / minusOne, min % minusOne, -min, min * minusOne, min - seven, -seven / 2, -seven % 2,
            seven << far, min >> far, min >>> far, seven << minusOne, (byte) (far * seven),
            (char) minusOne, (int) min, min < seven ? 1 : 0, Probe.bits((float) (min + seven)),
        };
    }
}
