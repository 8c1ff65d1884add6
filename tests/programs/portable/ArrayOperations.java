import java.util.Arrays;

/** Arrays of every type: initialisers, allocation, and the bounds checks that loops must keep. */
public class ArrayOperations {
    static final long[] TABLE = {Long.MIN_VALUE, -1, 0, 0x0102_0304_0506_0708L, 5, 6, 7, 8, 9, 10, 11, 12};
    static final char[] LETTERS = {'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm'};
    static final byte[] SPARSE = {0, 0, 1, -1, 0, 127, -128, 0, 3, 4, 5, 6, 7, 0, 0};
    static final short[][] ROWS = {{1, -2, 3, -4, 5, -6, 7, -8, 9}, {}, null, {Short.MIN_VALUE}};

    interface Walk {
        int over(int[] array, int n);
    }

    static final Walk[] WALKS = {
        (a, n) -> a[n],
        (a, n) -> a[0] + a[2] + a[1] + a[3],
        (a, n) -> a[1 << 27] + a[-1],
        (a, n) -> a[n & 3] + a[n % 3],
        (a, n) -> a[n % a.length] + a[n >>> 30],
        (a, n) -> n < a.length ? a[n] : 0,
        (a, n) -> n >= 0 && n < a.length ? a[n] + a[n + 1] : 0,
        (a, n) -> n >= 0 && n + 1 < a.length ? a[n + 1] : 0,
        (a, n) -> a[a.length - 1] + (new int[n & 7])[n & 7],
        (a, n) -> { int sum = 0; for (int i = 0; i <= a.length; i++) sum += a[i]; return sum; },
        (a, n) -> { int sum = 0; for (int i = n; i < a.length; i++) sum += a[i]; return sum; },
        (a, n) -> { int sum = 0; for (int i = 1; i < a.length; i += 0x7fffffff) sum += a[i]; return sum; },
        (a, n) -> { int sum = 0; for (int i = 0; i < a.length; i--) sum += a[i]; return sum; },
        (a, n) -> { int sum = 0; for (int i = n; i >= 0; i--) sum += a[i]; return sum; },
        (a, n) -> { int sum = 0; for (int i = 0; i < a.length;) sum += a[++i]; return sum; },
        (a, n) -> { int sum = 0; for (int x : a) sum += x + a[0]++; return sum; },
    };

    static String everyType(int length, long n) {
        boolean[] z = new boolean[length];
        byte[] b = new byte[length];
        char[] c = new char[length];
        short[] s = new short[length];
        int[] i = new int[length];
        long[] j = new long[length];
        float[] f = new float[length];
        double[] d = new double[length];
        Object[] l = new Object[length];
        long sum = 0;
        for (int k = length - 1; k >= 0; k -= 2, n *= 31) {
            z[k] = n < 0;
            b[k] = (byte) n;
            c[k] = (char) n;
            s[k] = (short) n;
            i[k] = (int) n;
            j[k] = n;
            f[k] = n;
            d[k] = n;
            l[k] = new StringBuilder().append(k);
            sum += b[k] + c[k] + s[k] + i[k] + j[k];
        }
        return sum + Arrays.toString(z) + Arrays.toString(b) + Arrays.hashCode(c) + Arrays.toString(s)
                + Arrays.toString(i) + Arrays.toString(j) + Arrays.hashCode(f) + " " + Arrays.hashCode(d)
                + Arrays.toString(l);
    }

    static int aliases(int[] a, int[] b, int i, int j) {
        a[i] = 1;
        b[j] = 2;
        return a[i] * 10 + b[j];
    }

    public static void main(String[] args) {
        for (int length = 0; length < 24; length++) {
            Probe.print(everyType(length, -0x1234_5678_9abc_8081L));
        }
        Probe.print(Arrays.toString(TABLE) + Arrays.toString(LETTERS) + Arrays.toString(SPARSE));
        for (short[] row : ROWS) {
            Probe.print(Arrays.toString(row));
        }
        Probe.print("floats", Arrays.hashCode(new float[] {1, -0f, Float.NaN, 4, 5, 6, 7, 8, 9, 1e-45f}));
        Probe.print("doubles", Arrays.hashCode(new double[] {1, -0d, Double.NaN, 4, 5, 6, 7, 8, 9, 0.1}));
        Probe.print(Arrays.toString(new boolean[] {true, false, true, true, true, true, true, true, true}));
        for (int round = 0; round < 2; round++) {
            int[] fresh = {1, 2, 3, 4, 5, 6, 7, 8, 9, round, 11, 12};
            fresh[0] += fresh.clone()[9] + 5;
            Probe.print(Arrays.toString(fresh));
            Probe.print("aliases", aliases(fresh, fresh, 1, round));
        }

        long[][][] cube = new long[2][3][];
        cube[1][2] = TABLE;
        String[][][] names = new String[2][1][3];
        names[1][0][2] = "last";
        Probe.print(cube[1][2][3] + " " + cube[0][2] + names[1][0][2] + names[0][0].length);
        for (int length : new int[] {0, -1, -8, -0x2000_0000, Integer.MIN_VALUE}) {
            Probe.attempt("bytes " + length, () -> Probe.print("length", new byte[length].length));
            Probe.attempt("longs " + length, () -> Probe.print("length", new long[length].length));
            Probe.attempt("inner " + length, () -> Probe.print("length", new int[0][length].length));
        }
        Probe.attempt("constant", () -> Probe.print("length", new Object[-1].length));

        for (Walk walk : WALKS) {
            for (int n : new int[] {0, 2, 3, -1, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
                try {
                    Probe.print("walk", walk.over(new int[] {3, 5, 7}, n));
                } catch (ArrayIndexOutOfBoundsException thrown) {
                    Probe.print(thrown.getMessage());
                }
            }
        }
    }
}
