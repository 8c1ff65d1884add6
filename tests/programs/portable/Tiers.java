/** What the baseline tier's cache of registers could get wrong, and calls between the tiers. */
public class Tiers {
    static volatile long sample = 15;
    static Object kept;

    static int same(int x) {
        Probe.collect();
        return x;
    }

    /** More operands wait than there are registers, some of them across a call. */
    static long deep(int a, long b, int c) {
        return (a + 1) * ((b + 2) - ((c + 3) ^ ((a + 4) * ((b + 5) | ((c + 6) + ((a + 7) - ((b + 8) * ((c + 9)
                ^ ((a + 10) + ((b + 11) - ((c + 12) * ((a + 13) | ((b + 14) + ((c + 15) - ((a + 16) * ((b + 17)
                ^ ((c + 18) + (a << c) + (b >>> a) + (c >> c) + same(a))))))))))))))))));
    }

    static String join(Object a, Object b, Object c, double d, double e, float f) {
        Probe.collect();
        return "" + a + b + c + Probe.bits(d) + Probe.bits(e) + Probe.bits(f);
    }

    /** Each argument goes to the register of another. */
    static String rotate(Object a, Object b, Object c, double d, double e, float f) {
        return join(b, c, a, e, d, f);
    }

    /** A variable keeps its old value if what would assign it throws. */
    static String interrupted(Object[] items, int index) {
        Object item = new StringBuilder("old");
        try {
            item = items[index];
            item = (String) items[index + 1];
        } catch (RuntimeException e) {
            Probe.collect();
        }
        return String.valueOf(item);
    }

    /** It loops, and so is optimised. It has its own values in its caller's registers when it throws. */
    static int thrower(int limit) {
        int a = 1, b = 2, c = 3, d = 4, e = 5;
        double f = 6;
        for (int i = 0; i < 5; i++) {
            a += same(b);
            b ^= same(c) + i;
            c *= d;
            d -= e;
            e += 100 / (limit - i);
            f *= 1.5;
        }
        return a + b + c + d + e + (int) f;
    }

    /** It does not, and is too long to be inlined. */
    static int catcher(int limit) {
        try {
            return thrower(limit);
        } catch (ArithmeticException e) {
            kept = "" + limit + e.getMessage() + sample + kept + limit + sample + e.getMessage();
            kept = "" + limit + e.getMessage() + sample + limit + sample + e.getMessage() + limit;
            return -1;
        }
    }

    static long caller() {
        long a = 1, b = 2, c = 3, d = 4;
        double e = 5;
        for (int i = 0; i < 8; i++) {
            a += catcher(i) * b;
            b += c;
            c ^= d + a;
            d += i;
            e += 0.25 * i;
        }
        return a + b + c + d + (long) e;
    }

    public static void main(String[] args) {
        Probe.print("deep", deep(3, -7, 35));
        Probe.print("rotate", rotate("a", new StringBuilder("b"), null, 1.25, -2.5, 3.75f));
        for (int index = -1; index < 3; index++) {
            Probe.print("interrupted", interrupted(new Object[] {"x", "y", new StringBuilder("z")}, index));
        }
        Probe.print("caller", caller());
    }
}
