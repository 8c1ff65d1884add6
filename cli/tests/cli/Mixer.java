/** Ends with status 3 if its sums are wrong. */
public class Mixer {
    static int blend(int[] values) {
        int sum = 0;
        for (int value : values) sum = sum * 31 + value;
        return sum;
    }

    static int mix(int[] values, boolean skipsZero) {
        int hash = 17;
        for (int i = 0; i < values.length; i++) {
            if (skipsZero && values[i] == 0) continue;
            hash = hash * 3 ^ values[i];
            if (hash > 1000) hash %= 997;
        }
        return hash;
    }

    static int total(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    public static void main(String[] args) {
        int[] few = {1, 3, 7};
        if (blend(few) != 1061 || total(few) != 11) System.exit(3);
        int[] many = new int[20_000];
        java.util.Arrays.setAll(many, i -> i % 11);
        if (mix(many, true) != 55) System.exit(3);
    }
}
