// Each method is called once, and its loop goes on in compiled code with all that its frame held.
import java.util.ArrayList;
import java.util.List;

public class LongLoops {
    static final int TURNS = 60_000;
    static final long TABLE;

    static {
        long sum = 0;
        for (int turn = 0; turn < TURNS; turn++) sum += mix(pace(turn));
        TABLE = sum;
    }

    static int mix(int value) { return value * 31 ^ value >>> 3; }

    /** Gives the compiler time, once the loop has asked for it. */
    static int pace(int turn) {
        if (turn % 20_000 == 10_000) {
            try {
                Thread.sleep(15);
            } catch (InterruptedException impossible) {
                throw new AssertionError(impossible);
            }
        }
        return turn;
    }

    /** More of each kind than there are registers to pass them in. */
    String everyKind(int a, long b, float c, double d, String e) {
        int f = 1, g = 2, h = 3, constant = 77;
        long i = 4, j = 1L << 40;
        byte k = 5;
        char l = 'l';
        float m = 0.5f, n = 1.5f, o = 2.5f, p = 3.5f;
        double q = 0.25, r = 1.25, s = 2.25, t = 3.25, u = 4.25;
        Object none = null;
        int[] young = new int[3];
        StringBuilder text = new StringBuilder(e);
        for (int turn = 0; turn < TURNS; turn++) {
            a += pace(turn); b -= a; c += 0.5f; d -= 0.25;
            f ^= a; g += f; h -= g; i += h; j ^= i; k += 3; l++;
            m += 1; n -= 1; o += m; p -= 2; q += r; r += 1; s -= t; t += 0.5; u += constant;
            if (turn % 1000 == 0) young = new int[] {young[1], young[2], turn};
            if (turn % 20_000 == 0) text.append(turn);
        }
        // The interpreter gets all of it back here, since this loop has not run yet.
        for (int turn = 0; turn < TURNS / 2; turn++) {
            f += pace(turn) * constant; j -= f; o -= m; t += q;
            if (turn % 1000 == 0) young = new int[] {young[2], young[0], k};
        }
        return a + " " + b + " " + c + " " + d + " " + f + " " + g + " " + h + " " + i + " " + j + " " + k
            + " " + (int) l + " " + m + " " + n + " " + o + " " + p + " " + q + " " + r + " " + s + " " + t
            + " " + u + " " + none + " " + young[0] + " " + text + " " + getClass().getName();
    }

    static long nested(int[][] grid) {
        long sum = 0;
        int count = 0;
        outer:
        for (int round = 0; round < 40; round++) {
            for (int[] row : grid) {
                for (int column = 0; column < row.length; column++) {
                    sum += row[column] += pace(count++) & 7;
                    if (round == 31 && column == 17) continue outer;
                    if (round == 38 && column == 5) break outer;
                }
                sum = sum * 3 % 1_000_003;
            }
            sum += round;
        }
        return sum;
    }

    static double phases() {
        double sum = 0;
        int turn = 0;
        do sum += Math.sqrt(pace(turn)); while (++turn < TURNS);
        List<Integer> list = new ArrayList<>();
        while (turn > 0) list.add(pace(turn -= 2));
        for (int value : list) sum -= value;
        return sum;
    }

    synchronized int locked(Object other) {
        int sum = 0;
        synchronized (other) {
            for (int turn = 0; turn < TURNS; turn++) {
                sum += pace(turn) / (TURNS - 5 - turn);
            }
        }
        return sum;
    }

    static int handled() {
        int caught = 0, turn = 0;
        int[] few = new int[3];
        try {
            for (;; turn++) {
                try {
                    few[pace(turn) % 5000 == 0 ? 3 : 1]++;
                } catch (ArrayIndexOutOfBoundsException expected) {
                    if (++caught == 12) throw new IllegalStateException();
                }
            }
        } catch (IllegalStateException end) {
            show(end);
        } finally {
            System.out.println("finally at " + turn);
        }
        return few[1];
    }

    static void show(Throwable thrown) {
        System.out.print(thrown.getClass().getName());
        for (StackTraceElement frame : thrown.getStackTrace()) {
            System.out.print(" " + frame.getMethodName() + ":" + frame.getLineNumber());
        }
        System.out.println();
    }

    static long recursive(int depth) {
        long sum = depth;
        for (int turn = 0; turn < TURNS / 4; turn++) {
            sum += turn == 12_000 && depth > 0 ? recursive(depth - 1) : mix(pace(turn));
        }
        return sum;
    }

    static volatile boolean isStopped;

    public static void main(String[] args) throws Exception {
        System.out.println(TABLE);
        LongLoops self = new LongLoops();
        System.out.println(self.everyKind(1, 2, 3, 4, "five"));
        System.out.println(nested(new int[40][50]));
        System.out.println(phases());
        Object other = new Object();
        try {
            self.locked(other);
        } catch (ArithmeticException thrown) {
            show(thrown);
            System.out.println(Thread.holdsLock(self) + " " + Thread.holdsLock(other));
        }
        System.out.println(handled());
        System.out.println(recursive(3));

        long[] sums = new long[3];
        Thread[] threads = new Thread[sums.length];
        for (int index = 0; index < threads.length; index++) {
            int own = index;
            threads[index] = new Thread(() -> {
                for (int turn = 0; turn < TURNS; turn++) sums[own] += mix(pace(turn) + own);
                while (!isStopped) Thread.yield();
            });
            threads[index].start();
        }
        System.gc();
        isStopped = true;
        for (Thread thread : threads) thread.join();
        System.out.println(sums[0] + " " + sums[1] + " " + sums[2]);
    }
}
