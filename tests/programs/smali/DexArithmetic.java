/** What DexArithmetic.smali does. */
public class DexArithmetic {
    static void print(long... values) {
        for (long value : values) {
            Probe.print("is", value);
        }
    }

    static void ints(int x, int y) {
        print(x + y + y, x - y - y, x * y * y, x / y / y, x % y, x % y, x & y, x & y, x | y,
                x | y, x ^ y, x ^ y, x << y << y, x >> y >> y, x >>> y >>> y, -x, ~x, (long) x,
                Probe.bits((float) x), Probe.bits((double) x), (byte) x, (char) x, (short) x,
                x + -300, -300 - x, x * -300, x / -300, x % -300, x & -300, x | -300, x ^ -300,
                x + -3, -3 - x, x * -3, x / -3, x % -3, x & -3, x | -3, x ^ -3, x << -3, x >> -3,
                x >>> -3);
    }

    static void longs(long x, long y) {
        print(x + y + y, x - y - y, x * y * y, x / y / y, x % y, x % y, x & y, x & y, x | y,
                x | y, x ^ y, x ^ y, x << y << y, x >> y >> y, x >>> y >>> y, -x, ~x, (int) x,
                Probe.bits((float) x), Probe.bits((double) x), Long.compare(x, y));
    }

    static void floats(float x, float y) {
        print(Probe.bits(x + y + y), Probe.bits(x - y - y), Probe.bits(x * y * y),
                Probe.bits(x / y / y), Probe.bits(x % y), Probe.bits(x % y), Probe.bits(-x),
                (int) x, (long) x, Probe.bits((double) x), x > y ? 1 : x == y ? 0 : -1,
                x < y ? -1 : x == y ? 0 : 1);
    }

    static void doubles(double x, double y) {
        print(Probe.bits(x + y + y), Probe.bits(x - y - y), Probe.bits(x * y * y),
                Probe.bits(x / y / y), Probe.bits(x % y), Probe.bits(x % y), Probe.bits(-x),
                (int) x, (long) x, Probe.bits((float) x), x > y ? 1 : x == y ? 0 : -1,
                x < y ? -1 : x == y ? 0 : 1);
    }

    public static void main(String[] args) {
        ints(-0x12345678, 7);
        ints(-0x80000000, -1);
        ints(0x7fff80f1, 35);
        longs(-0x123456789abcdefL, 7L);
        longs(-0x8000000000000000L, -1L);
        longs(0x7fffffff1L, 67L);
        floats(-5.5f, 2.0f);
        floats(1.0E30f, 1.0E30f);
        floats(Float.NaN, 0.0f);
        doubles(-5.5, 2.0);
        doubles(1.0E300, 1.0E300);
        doubles(Double.NaN, 0.0);
    }
}
