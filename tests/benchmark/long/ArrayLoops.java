import java.util.Arrays;
import java.util.Random;

/** Loops over primitive arrays: a sieve, edit distance, shortest paths and sorting. */
public class ArrayLoops {
    public static void main(String[] args) {
        Random random = new Random(1);
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 32); round < rounds; round++) {
            checksum = checksum * 31 + countPrimes(2_000_000 + round);
            checksum = checksum * 31 + editDistance(letters(random, 1500), letters(random, 1500));
            checksum = checksum * 31 + totalDistance(random, 200);
            int[] numbers = random.ints(100_000).toArray();
            Arrays.sort(numbers);
            checksum = checksum * 31 + Arrays.hashCode(numbers);
        }
        System.out.println(checksum);
    }

    static int countPrimes(int limit) {
        boolean[] isComposite = new boolean[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (!isComposite[n]) {
                count++;
                for (int multiple = 2 * n; multiple < limit; multiple += n) {
                    isComposite[multiple] = true;
                }
            }
        }
        return count;
    }

    static byte[] letters(Random random, int length) {
        byte[] letters = new byte[length];
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (byte) ('a' + random.nextInt(4));
        }
        return letters;
    }

    static int editDistance(byte[] from, byte[] to) {
        int[] previous = new int[to.length + 1], current = new int[to.length + 1];
        Arrays.setAll(previous, j -> j);
        for (int i = 1; i <= from.length; i++) {
            current[0] = i;
            for (int j = 1; j <= to.length; j++) {
                int replace = previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
                current[j] = Math.min(replace, Math.min(previous[j], current[j - 1]) + 1);
            }
            int[] spare = previous;
            previous = current;
            current = spare;
        }
        return previous[to.length];
    }

    static long totalDistance(Random random, int cities) {
        int[][] distance = new int[cities][];
        Arrays.setAll(distance, city -> random.ints(cities, 1, 1000).toArray());
        for (int via = 0; via < cities; via++) {
            for (int from = 0; from < cities; from++) {
                for (int to = 0; to < cities; to++) {
                    if (distance[from][via] + distance[via][to] < distance[from][to]) {
                        distance[from][to] = distance[from][via] + distance[via][to];
                    }
                }
            }
        }
        long total = 0;
        for (int[] row : distance) {
            for (int length : row) {
                total += length;
            }
        }
        return total;
    }
}
