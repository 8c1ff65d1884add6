// ways: compiled jit eager hasty-stress
import java.util.Arrays;

/** Counted loops at the edges of their arrays and of the ints. Each must stop and throw where it would unoptimised. */
public class CountedLoops {
    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE;

    interface Loop {
        int run(int[] cells, int from, int to, int shift);
    }

    static int up(int[] cells, int from, int to, int shift) {
        int sum = 0;
        for (int i = from; i < to; i++) sum = sum * 31 + cells[i + shift]++;
        return sum;
    }

    static int down(int[] cells, int from, int to, int shift) {
        int sum = 0;
        for (int i = to; i >= from; i -= 3) sum = sum * 31 + (cells[i + shift] = cells[i + shift - 1] + sum);
        return sum;
    }

    static int shifted(int[] cells, int from, int to, int shift) {
        int sum = 0, turns = 0;
        for (int i = from; i + shift <= to && turns++ < 200; i += 2) sum = sum * 31 + i;
        return sum;
    }

    static int caught(int[] cells, int from, int to, int shift) {
        int i = from;
        try {
            for (; ; i++) cells[i + shift] ^= i;
        } catch (ArrayIndexOutOfBoundsException e) {
            return i;
        }
    }

    static int switched(int[] cells, int from, int to, int shift) {
        int sum = 0;
        for (int i = from; i < to; i++) {
            if (shift > 0) cells[i] += sum;
            else sum = sum * 3 - cells[i];
        }
        return sum;
    }

    public static void main(String[] args) {
        Loop[] loops = {CountedLoops::up, CountedLoops::down, CountedLoops::shifted, CountedLoops::caught, CountedLoops::switched};
        int[] edges = {MIN, MIN + 1, MIN + 40, -41, -1, 0, 1, 2, 37, 68, 69, 70, 71, MAX - 40, MAX - 1, MAX};
        for (Loop loop : loops) {
            int[] cells = new int[70];
            Arrays.setAll(cells, i -> i * i);
            int digest = 0;
            for (int turn = 0; turn < 60; turn++) digest += loop.run(cells, 1, 68, turn % 2);
            for (int from : edges) {
                for (int to : edges) {
                    for (int shift : new int[] {0, 1, -2, -from, 30 - from, 60 - to, MAX}) {
                        try {
                            digest = digest * 31 + loop.run(cells, from, to, shift);
                        } catch (ArrayIndexOutOfBoundsException e) {
                            digest = digest * 31 + 1;
                        }
                    }
                }
            }
            System.out.println(digest + " " + Arrays.hashCode(cells));
        }
    }
}
