/** Every operation on doubles, with NaN in each comparison and select, and conversions out of range. */
public class Doubles {
    static final double NAN = Double.NaN;
    static final double INFINITY = Double.POSITIVE_INFINITY;
    static final double[] VALUES = {
        0.0, -0.0, 1, -1, 0.1, -2.5, 5.5, 65536.75, 2147483647.5, -2147483649.0, 0x1p63,
        -0x1p63, 1e30, Double.MIN_VALUE, Double.MAX_VALUE, INFINITY, -INFINITY, NAN,
    };

    public static void main(String[] args) {
        for (double x : VALUES) {
            for (double y : VALUES) {
                Probe.print(bits(x, y) + branches(x, y), bits(arithmetic(x, y)) + bits(selects(x, y)));
            }
            Probe.print("constant", bits(constant(x)));
            Probe.print("converted", (int) x + " " + (long) x + " " + (byte) x + " " + (short) x + " "
                    + (int) (char) x + " " + Probe.bits((float) x) + " " + Probe.bits((double) x));
            Probe.print("loops", countUpTo(x));
        }
        Probe.print("folded", bits(folded()));
    }

    static String bits(double... values) {
        StringBuilder text = new StringBuilder();
        for (double value : values) {
            text.append(Long.toHexString(Probe.bits(value))).append(' ');
        }
        return text.toString();
    }

    static double[] arithmetic(double x, double y) {
        return new double[] {x + y, x - y, x * y, x / y, x % y, -x, x * y + x, x % y + x, Math.min(x, y)};
    }

    static double[] selects(double x, double y) {
        return new double[] {
            x == y ? x : y, x != y ? x : y, x < y ? x : y, x <= y ? x : y, x > y ? x : y, x >= y ? x : y,
            !(x < y) ? x : y, !(x <= y) ? x : y, !(x > y) ? x : y, !(x >= y) ? x : y,
            (x == y ? 1 : 0), (x != y ? 1 : 0), (x < y ? 1 : 0), (x <= y ? 0 : 1), (x > y ? 0 : 1),
            (x >= y ? 1 : 0), (x < y ? 3L : 4L), Double.compare(x, y),
        };
    }

    static String branches(double x, double y) {
        StringBuilder taken = new StringBuilder();
        if (x == y) taken.append(" eq");
        if (x != y) taken.append(" ne");
        if (x < y) taken.append(" lt");
        if (x <= y) taken.append(" le");
        if (x > y) taken.append(" gt");
        if (x >= y) taken.append(" ge");
        if (!(x < y)) taken.append(" !lt");
        if (!(x <= y)) taken.append(" !le");
        if (!(x > y)) taken.append(" !gt");
        if (!(x >= y)) taken.append(" !ge");
        if (x < y || x > y) taken.append(" apart");
        if (x < y || x >= y) taken.append(" ordered");
        return taken.toString();
    }

    /** Most of what holds for integers does not hold here. */
    static double[] constant(double x) {
        return new double[] {
            x + 0, x + -0.0, x - 0, 0 - x, x * 0, x * 1, x * -1, x / 1, x / 0, x / 3, x % 0, x % 2,
            x % INFINITY, x - x, x / x, x + NAN, x == x ? 1 : 0, x != x ? 1 : 0, x <= x ? 1 : 0,
            x == 0 ? x : 1, x != 0 ? 1 : x, x < NAN ? 1 : 0, x >= NAN ? 1 : 0, x != NAN ? 1 : 0,
            x > 0 ? 1 : 0, 0 > x ? 1 : 0, x <= INFINITY ? 1 : 0,
        };
    }

    static int countUpTo(double limit) {
        int count = 0;
        for (double x = -3; !(x >= limit) && count < 20; x += 0.75) {
            count++;
        }
        return count;
    }

    static double[] folded() {
        double nan = NAN, zero = 0, huge = 1e30, x = -5.5;
        return new double[] {
            (int) nan, (long) nan, (int) huge, (long) -huge, (int) x, -zero, zero / zero, x / zero, x % 2,
            x % zero, huge % x, nan < x ? 1 : 0, nan > x ? 1 : 0, nan == nan ? 1 : 0, zero == -zero ? 1 : 0,
        };
    }
}
