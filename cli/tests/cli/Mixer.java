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
            if (hash > 1000) hash -= 999;
        }
        return hash;
    }

    static int total(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    public static void main(String[] args) {
        int[] values = {1, 3, 7};
        if (blend(values) != 1061 || mix(values, true) != 440 || total(values) != 11) System.exit(3);
    }
}
