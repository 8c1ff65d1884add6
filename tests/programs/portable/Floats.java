/** Every operation on floats, with NaN in each comparison and select, and conversions out of range. */
public class Floats {
    static final float NAN = Float.NaN;
    static final float INFINITY = Float.POSITIVE_INFINITY;
    static final float[] VALUES = {
        0.0f, -0.0f, 1, -1, 0.1f, -2.5f, 5.5f, 65536.75f, 2147483647.5f, -2147483649.0f, 0x1p63f,
        -0x1p63f, 1e30f, Float.MIN_VALUE, Float.MAX_VALUE, INFINITY, -INFINITY, NAN,
    };

    public static void main(String[] args) {
        for (float x : VALUES) {
            for (float y : VALUES) {
                Probe.print(bits(x, y) + branches(x, y), bits(arithmetic(x, y)) + bits(selects(x, y)));
            }
            Probe.print("constant", bits(constant(x)));
            Probe.print("converted", (int) x + " " + (long) x + " " + (byte) x + " " + (short) x + " "
                    + (int) (char) x + " " + Probe.bits((float) x) + " " + Probe.bits((double) x));
            Probe.print("loops", countUpTo(x));
        }
        Probe.print("folded", bits(folded()));
    }

    static String bits(float... values) {
        StringBuilder text = new StringBuilder();
        for (float value : values) {
            text.append(Integer.toHexString(Probe.bits(value))).append(' ');
        }
        return text.toString();
    }

    static float[] arithmetic(float x, float y) {
        return new float[] {x + y, x - y, x * y, x / y, x % y, -x, x * y + x, x % y + x, Math.min(x, y)};
    }

    static float[] selects(float x, float y) {
        return new float[] {
            x == y ? x : y, x != y ? x : y, x < y ? x : y, x <= y ? x : y, x > y ? x : y, x >= y ? x : y,
            !(x < y) ? x : y, !(x <= y) ? x : y, !(x > y) ? x : y, !(x >= y) ? x : y,
            (x == y ? 1 : 0), (x != y ? 1 : 0), (x < y ? 1 : 0), (x <= y ? 0 : 1), (x > y ? 0 : 1),
            (x >= y ? 1 : 0), (x < y ? 3L : 4L), Float.compare(x, y),
        };
    }

    static String branches(float x, float y) {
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
    static float[] constant(float x) {
        return new float[] {
            x + 0, x + -0.0f, x - 0, 0 - x, x * 0, x * 1, x * -1, x / 1, x / 0, x / 3, x % 0, x % 2,
            x % INFINITY, x - x, x / x, x + NAN, x == x ? 1 : 0, x != x ? 1 : 0, x <= x ? 1 : 0,
            x == 0 ? x : 1, x != 0 ? 1 : x, x < NAN ? 1 : 0, x >= NAN ? 1 : 0, x != NAN ? 1 : 0,
            x > 0 ? 1 : 0, 0 > x ? 1 : 0, x <= INFINITY ? 1 : 0,
        };
    }

    static int countUpTo(float limit) {
        int count = 0;
        for (float x = -3; !(x >= limit) && count < 20; x += 0.75f) {
            count++;
        }
        return count;
    }

    static float[] folded() {
        float nan = NAN, zero = 0, huge = 1e30f, x = -5.5f;
        return new float[] {
            (int) nan, (long) nan, (int) huge, (long) -huge, (int) x, -zero, zero / zero, x / zero, x % 2,
            x % zero, huge % x, nan < x ? 1 : 0, nan > x ? 1 : 0, nan == nan ? 1 : 0, zero == -zero ? 1 : 0,
        };
    }
}
