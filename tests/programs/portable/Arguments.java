/** Calls with more arguments than registers, whose callee pops them. */
public class Arguments {
    interface Wide {
        String take(int a, long b, Object c, float d, byte e, double f, Object g, char h, long i,
                short j, boolean k, Object l, int m);
    }

    static class Taker implements Wide {
        @Override
        public String take(int a, long b, Object c, float d, byte e, double f, Object g, char h, long i,
                short j, boolean k, Object l, int m) {
            Probe.collect();
            return a + " " + b + c + Probe.bits(d) + " " + e + " " + Probe.bits(f) + g + h + i + " " + j + k
                    + l + 100 / m;
        }
    }

    static class Shuffler extends Taker {
        @Override
        public String take(int a, long b, Object c, float d, byte e, double f, Object g, char h, long i,
                short j, boolean k, Object l, int m) {
            return super.take(m, i, l, (float) f, e, d, c, h, b, j, !k, g, a) + c + g + l;
        }
    }

    static class Late {
        static {
            Probe.print("initialised between the call and the callee");
        }

        static long sum(long a, long b, long c, long d, long e, long f, long g, long h, double i) {
            return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + (long) i;
        }
    }

    static double floats(double a, float b, double c, float d, double e, float f, double g, float h,
            double i, float j, double k, int depth) {
        return depth == 0 ? a - b + c * d - e / f + g * h - i + j * k
                : floats(k, j, a, b, c, d, e, f, g, h, i, depth - 1) + a * j;
    }

    static String rotate(Object a, Object b, Object c, Object d, Object e, Object f, Object g, Object h,
            int depth) {
        if (depth == 0) {
            throw new IllegalStateException("" + a + b + c + d + e + f + g + h);
        }
        try {
            return rotate(h, a, b, c, d, e, f, g, depth - 1);
        } catch (IllegalStateException thrown) {
            Probe.collect();
            if (depth < 3) {
                throw thrown;
            }
            return thrown.getMessage() + a + h + rotate(b, c, d, e, f, g, h, a, 0);
        }
    }

    static int last(int a, int b, int c, int d, int e, int f, int g, int[] h) {
        return h[g] + a;
    }

    static Object fresh(char letter) {
        return new StringBuilder().append(letter);
    }

    public static void main(String[] args) {
        Object x = fresh('x'), y = fresh('y');
        for (Taker taker : new Taker[] {new Taker(), new Shuffler(), null}) {
            for (int divisor = 0; divisor < 3; divisor++) {
                try {
                    Probe.print(taker.take(divisor, -2, x, 3, (byte) -4, 5, y, 'h', 1L << 40, (short) -7, true,
                            fresh('z'), divisor));
                    Wide wide = taker;
                    Probe.print(wide.take(1, 2, null, -0f, (byte) 4, -5, x, 'i', 6, (short) 7, false, y, -1));
                } catch (RuntimeException thrown) {
                    Probe.print(thrown.getClass().getName() + x + y + divisor);
                }
            }
        }
        Probe.print("late", Late.sum(1, 2, 3, 4, 5, 6, 7, 8, 9.5));
        Probe.print("floats", Probe.bits(floats(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 7)));
        try {
            rotate(x, y, fresh('c'), "d", fresh('e'), null, 7, fresh('h'), 5);
        } catch (IllegalStateException thrown) {
            Probe.print("rotated", thrown.getMessage() + x + y);
        }

        // The stack must not creep when a callee's arguments are never popped.
        int sum = 0;
        int[] one = {1};
        for (int i = 0; i < 30000; i++) {
            try {
                sum += last(i, 2, 3, 4, 5, 6, i & 1, (i & 2) == 0 ? one : null);
            } catch (RuntimeException thrown) {
                sum ^= i;
            }
        }
        Probe.print("sum", sum);
    }
}
