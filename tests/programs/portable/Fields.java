/** Fields of every type: plain, static and volatile. */
public class Fields {
    static class Plain {
        boolean z;
        byte b;
        char c;
        short s;
        int i;
        long j;
        float f;
        double d;
        Object l;

        void fill(long n) {
            z = (n & 1) != 0;
            b = (byte) n;
            c = (char) n;
            s = (short) n;
            i = (int) n;
            j = n;
            f = n;
            d = n;
            l = new StringBuilder().append(n);
        }

        void update() {
            z ^= true; b++; c--; s >>>= 1; i *= 3; j -= i; f /= 2; d += f;
        }

        @Override
        public String toString() {
            return show(z, b, c, s, i, j, f, d, l);
        }
    }

    static class Static {
        static boolean z;
        static byte b;
        static char c;
        static short s;
        static int i;
        static long j;
        static float f;
        static double d;
        static Object l;

        void fill(long n) {
            z = (n & 1) != 0;
            b = (byte) n;
            c = (char) n;
            s = (short) n;
            i = (int) n;
            j = n;
            f = n;
            d = n;
            l = new StringBuilder().append(n);
        }

        void update() {
            z ^= true; b++; c--; s >>>= 1; i *= 3; j -= i; f /= 2; d += f;
        }

        @Override
        public String toString() {
            return show(z, b, c, s, i, j, f, d, l);
        }
    }

    static class Volatile {
        volatile boolean z;
        volatile byte b;
        volatile char c;
        volatile short s;
        volatile int i;
        volatile long j;
        volatile float f;
        volatile double d;
        volatile Object l;

        void fill(long n) {
            z = (n & 1) != 0;
            b = (byte) n;
            c = (char) n;
            s = (short) n;
            i = (int) n;
            j = n;
            f = n;
            d = n;
            l = new StringBuilder().append(n);
        }

        void update() {
            z ^= true; b++; c--; s >>>= 1; i *= 3; j -= i; f /= 2; d += f;
        }

        @Override
        public String toString() {
            return show(z, b, c, s, i, j, f, d, l);
        }
    }

    static class StaticVolatile {
        static volatile boolean z;
        static volatile byte b;
        static volatile char c;
        static volatile short s;
        static volatile int i;
        static volatile long j;
        static volatile float f;
        static volatile double d;
        static volatile Object l;

        void fill(long n) {
            z = (n & 1) != 0;
            b = (byte) n;
            c = (char) n;
            s = (short) n;
            i = (int) n;
            j = n;
            f = n;
            d = n;
            l = new StringBuilder().append(n);
        }

        void update() {
            z ^= true; b++; c--; s >>>= 1; i *= 3; j -= i; f /= 2; d += f;
        }

        @Override
        public String toString() {
            return show(z, b, c, s, i, j, f, d, l);
        }
    }

    static class Hiding extends Plain {
        byte b = 1;
        Object l = "own";
    }

    static String show(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
        Probe.collect();
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + Probe.bits(f) + " "
                + Probe.bits(d) + " " + l;
    }

    static void bump(Plain plain) {
        plain.i++;
    }

    /** What was loaded or stored is not to be reused past a store through another name, or a call. */
    static String aliases(Plain a, Plain b) {
        a.i = 1;
        b.i = 2;
        int first = a.i;
        bump(b);
        int second = a.i;
        for (int round = 0; round < 3; round++) {
            second += a.i;
            b.i += round;
        }
        a.b = (byte) (second * 40);
        return first + " " + second + " " + a.i + " " + b.b;
    }

    public static void main(String[] args) {
        Plain plain = new Hiding();
        Static statics = new Static();
        Volatile volatiles = new Volatile();
        StaticVolatile both = new StaticVolatile();
        for (long n : new long[] {-1, 0x80, 0x7fff, 0x1234_5678_9abc_def1L, Long.MIN_VALUE}) {
            Probe.print(plain + "|" + statics + "|" + volatiles + "|" + both);
            plain.fill(n);
            statics.fill(n + 1);
            volatiles.fill(n + 2);
            both.fill(n + 3);
            Probe.print(plain + "|" + statics + "|" + volatiles + "|" + both);
            plain.update();
            statics.update();
            volatiles.update();
            both.update();
        }
        Probe.print("hiding", ((Hiding) plain).b + " " + ((Hiding) plain).l);
        Probe.print("same", aliases(plain, plain));
        Probe.print("different", aliases(plain, new Plain()));
    }
}
