import java.util.Arrays;

/** Every operation on ints over corner values, with variable and constant operands. */
public class Ints {
    static final int MIN = Integer.MIN_VALUE;
    static final int MAX = Integer.MAX_VALUE;
    static final int[] VALUES = {
        0, 1, -1, 2, -7, 31, 32, 33, 127, 128, -129, 32768, 65535, 16777217, 0x12345678, MAX,
        MAX - 1, MIN, MIN + 1,
    };

    public static void main(String[] args) {
        for (int x : VALUES) {
            for (int y : VALUES) {
                Probe.print(x + " " + y, Arrays.toString(variable(x, y)) + branches(x, y));
            }
            Probe.print("quotients " + x, Arrays.toString(quotients(x)));
            Probe.print("remainders " + x, Arrays.toString(remainders(x)));
            Probe.print("constant " + x, Arrays.toString(constant(x)));
            Probe.print("conversions " + x, Arrays.toString(conversions(x)));
        }
        Probe.print("folded", Arrays.toString(folded()));

        int x = 1;
        int hash = 0;
        for (int i = 0; i < 5000; i++) {
            x = x * 1664525 + 1013904223;
            hash = 31 * hash + Arrays.hashCode(quotients(x >> i)) + Arrays.hashCode(remainders(x >> i));
        }
        Probe.print("scattered", hash);
    }

    static int[] variable(int x, int y) {
        return new int[] {
            x + y, x - y, x * y, y == 0 ? 0 : x / y, y == 0 ? 0 : x % y, x & y, x | y, x ^ y, -x, ~x,
            x << y, x >> y, x >>> y, x << y | x >>> -y, x < y ? x : y, x >= y ? x : y, x < 0 ? -x : x,
            x == y ? 1 : 0, x != y ? 1 : 0, x < y ? 0 : 1, x <= y ? 1 : 0, x > y ? -1 : 7,
            Integer.compare(x, y), Integer.compareUnsigned(x, y),
        };
    }

    static String branches(int x, int y) {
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

    static int[] quotients(int x) {
        return new int[] {
            x / 1, x / -1, x / 2, x / -2, x / 3, x / -3, x / 4, x / 5, x / 6, x / 7, x / -7, x / 8,
            x / 9, x / 10, x / 11, x / 13, x / 16, x / -16, x / 25, x / 100, x / 125, x / 641,
            x / 1000, x / 65535, x / 65536, x / 65537, x / 0x40000000, x / -0x40000000,
            x / 0x40000001, x / MAX, x / -MAX, x / MIN,
        };
    }

    static int[] remainders(int x) {
        return new int[] {
            x % 1, x % -1, x % 2, x % -2, x % 3, x % -3, x % 4, x % 5, x % 6, x % 7, x % -7, x % 8,
            x % 9, x % 10, x % 11, x % 13, x % 16, x % -16, x % 25, x % 100, x % 125, x % 641,
            x % 1000, x % 65535, x % 65536, x % 65537, x % 0x40000000, x % -0x40000000,
            x % 0x40000001, x % MAX, x % -MAX, x % MIN,
        };
    }

    static int[] constant(int x) {
        return new int[] {
            x << 0, x >> 0, x >>> 0, x << 1, x >> 1, x >>> 1, x << 31, x >> 31, x >>> 31, x << 32,
            x >> 32, x >>> 32, x << 33, x >> 33, x >>> 33, x << -1, x >> -1, x >>> -1,
            x + 0, x - 0, x * 0, x & 0, x | 0, x ^ 0, x + 1, x - 1, x * 1, x & 1, x | 1, x ^ 1,
            x + -1, x - -1, x * -1, x & -1, x | -1, x ^ -1, x + 127, x - 127, x * 127, x & 127,
            x | 127, x ^ 127, x + -128, x - -128, x * -128, x & -128, x | -128, x ^ -128, x + 32767,
            x - 32767, x * 32767, x & 32767, x | 32767, x ^ 32767, x + 0x12345, x - 0x12345,
            x * 0x12345, x & 0x12345, x | 0x12345, x ^ 0x12345, x + MIN, x - MIN, x * MIN, x & MIN,
            x | MIN, x ^ MIN, 0 - x, 1 - x, -1 - x, 127 - x, -128 - x, 32767 - x, 0x12345 - x,
            MIN - x,
            x == 0 ? 1 : 0, x != 0 ? 1 : 0, x < 0 ? 1 : 0, x <= 0 ? 1 : 0, x > 0 ? 1 : 0,
            x >= 0 ? 1 : 0, x == -1 ? 1 : 0, x != -1 ? 1 : 0, x < -1 ? 1 : 0, x <= -1 ? 1 : 0,
            x > -1 ? 1 : 0, x >= -1 ? 1 : 0, x == MIN ? 1 : 0, x != MIN ? 1 : 0, x < MIN ? 1 : 0,
            x <= MIN ? 1 : 0, x > MIN ? 1 : 0, x >= MIN ? 1 : 0, x == MAX ? 1 : 0, x != MAX ? 1 : 0,
            x < MAX ? 1 : 0, x <= MAX ? 1 : 0, x > MAX ? 1 : 0, x >= MAX ? 1 : 0,
            x - x, x ^ x, x & x, x | x, 0 << x, -1 >> x, -1 >>> x, x == 0 ? 0 : MIN / x,
        };
    }

    static long[] conversions(int x) {
        return new long[] {
            (byte) x, (short) x, (char) x, (int) x, (long) x, (byte) (char) x, (char) (byte) x,
            (int) x & 0xffffffffL, Probe.bits((float) x), Probe.bits((double) x),
        };
    }

    /** Locals hide these constants from javac, and leave them to the passes. */
    static long[] folded() {
        int min = MIN, minusOne = -1, seven = 7, far = 97;
        return new long[] {
            min / minusOne, min % minusOne, -min, min * minusOne, min - seven, -seven / 2, -seven % 2,
            seven << far, min >> far, min >>> far, seven << minusOne, (byte) (far * seven),
            (char) minusOne, (int) min, min < seven ? 1 : 0, Probe.bits((float) (min + seven)),
        };
    }
}
