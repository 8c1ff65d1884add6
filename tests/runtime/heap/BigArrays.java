import java.util.Arrays;

/** Arrays too large for the nursery are zeroed, keep young objects alive, and survive compaction. */
public class BigArrays {
    static final int LENGTH = 700_000;

    static void sized(String what, Runnable allocation) {
        try {
            allocation.run();
            System.out.println(what + ": made");
        } catch (OutOfMemoryError | NegativeArraySizeException e) {
            System.out.println(what + ": " + e);
        }
    }

    public static void main(String[] args) {
        Object[] table = new Object[LENGTH];
        long sum = 0;
        for (int round = 0; round < 16; round++) {
            int[] scratch = new int[LENGTH + round];
            for (int i = 0; i < scratch.length; i += 1009) {
                sum += scratch[i];
                scratch[i] = -1;
            }
            for (int i = round; i < LENGTH; i += 20_011) table[i] = "e" + i;
        }
        System.out.println(sum);

        Object[] cloned = table.clone();
        Object[] shifted = new Object[LENGTH];
        table[LENGTH - 1] = new StringBuilder("last");
        System.arraycopy(table, 1, shifted, 0, LENGTH - 1);
        table = null;
        for (int i = 0; i < 50; i++) sum += new byte[250_000].length;
        System.gc();
        System.out.println(cloned[20_012] + " " + shifted[20_012] + " " + shifted[LENGTH - 2]);

        System.out.println(Arrays.deepToString(new long[2][1][3]));
        System.out.println(Arrays.deepToString(new String[2][0][5][]));
        int negative = -3;
        sized("negative", () -> Arrays.hashCode(new int[negative]));
        sized("negative inside empty", () -> Arrays.hashCode(new int[0][negative]));
        sized("longest", () -> Arrays.hashCode(new byte[Integer.MAX_VALUE]));
        sized("one shorter", () -> Arrays.hashCode(new Object[Integer.MAX_VALUE - 1]));
    }
}
