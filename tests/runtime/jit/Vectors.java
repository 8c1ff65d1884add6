import java.util.Arrays;

/** Loops that are vectorised, and their near misses, at lengths and offsets around the stride. */
public class Vectors {
    static void mix(int[] from, int[] to, int start, int end, int shift) {
        for (int i = start; i < end; i++) to[i] = (from[i] >> shift ^ -from[i]) * 3 + (to[i] >>> 5);
    }

    static void move(int[] from, int at, int[] to, int place, int count) {
        for (int i = 0; i < count; i++) to[place + i] = from[at + i] + 1;
    }

    static void spread(int[] cells) {
        for (int i = 1; i < cells.length; i++) cells[i] = cells[i - 1] + cells[i];
    }

    static int dot(int[] left, int[] right, int last) {
        int sum = 7;
        for (int i = 0; i <= last; i++) sum += left[i] * right[i];
        return sum;
    }

    static long parity(long[] words, long mask) {
        long bits = 1;
        for (long word : words) bits ^= word * 77 << 3 & mask;
        return bits;
    }

    static void scale(float[] from, float[] to, float factor) {
        for (int i = 0; i < from.length; i++) to[i] = -from[i] * factor / 3 - to[i];
    }

    static double total(double[] numbers, double step) {
        double sum = 0;
        for (int i = 0; i < numbers.length; i++) numbers[i] += step;
        for (double number : numbers) sum += number;
        return sum;
    }

    static void mask(byte[] bytes, byte[] key, short[] shorts, char[] chars, int more) {
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) ((bytes[i] ^ key[i]) + more);
        for (int i = 0; i < bytes.length; i++) key[i] = (byte) (bytes[i] >> 1);
        for (int i = 0; i < shorts.length; i++) shorts[i] = (short) (shorts[i] * chars[i] - more);
        for (int i = 0; i < chars.length; i++) chars[i] = (char) (byte) (shorts[i] + 1);
    }

    static long digest;

    static void note(Runnable work) {
        try {
            work.run();
        } catch (ArrayIndexOutOfBoundsException thrown) {
            digest += 1_000_003;
        }
    }

    static void round(int length, int turn) {
        int[] left = new int[length], right = new int[length];
        long[] words = new long[length];
        float[] floats = new float[length], others = new float[length];
        double[] doubles = new double[length];
        byte[] bytes = new byte[length], key = new byte[length];
        short[] shorts = new short[length];
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            int bits = (i + turn) * 0x9e3779b9;
            left[i] = bits;
            right[i] = bits >>> 7;
            words[i] = bits * 0x1234567890L;
            doubles[i] = floats[i] = bits / 7f;
            bytes[i] = key[length - 1 - i] = (byte) bits;
            shorts[i] = (short) (chars[i] = (char) bits);
        }
        int slip = turn % 5 - 2;
        note(() -> mix(left, right, slip, length + turn % 3 - 1, turn));
        note(() -> mix(left, left, 0, length, 1));
        note(() -> mix(left, right, Integer.MIN_VALUE + 3, Integer.MAX_VALUE, 1));
        note(() -> mix(left, right, 1, Integer.MAX_VALUE, 1));
        note(() -> move(left, 2, turn % 2 == 0 ? left : right, 2 + slip, length - 3));
        note(() -> move(left, Integer.MAX_VALUE - 9, right, 0, length));
        note(() -> digest += dot(left, right, length + slip));
        spread(right);
        scale(floats, others, turn);
        mask(bytes, key, shorts, chars, turn * 37);
        digest = digest * 31 + parity(words, ~turn) + Double.hashCode(total(doubles, 0.1));
        digest += Arrays.deepHashCode(new Object[] {left, right, others, doubles, bytes, key, shorts, chars});
    }

    public static void main(String[] args) {
        for (int turn = 0; turn < 30; turn++) round(300, turn);
        for (int length = 0; length <= 100; length++) {
            round(length, length);
            if (length % 10 == 0) System.out.println(digest);
        }
    }
}
