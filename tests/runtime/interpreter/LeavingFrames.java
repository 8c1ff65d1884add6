import java.util.function.IntToLongFunction;

/** What callers see of a frame that moves into compiled code in the midst of a loop. */
public class LeavingFrames {
    static int cleanups;

    static double everyKind(int turns, byte unchanged) {
        long wide = 1L << 40;
        float single = 0.5f;
        double sum = 0;
        int narrowed = (int) (wide + turns);
        int[] cell = {0};
        Object absent = null;
        do {
            cell = new int[] {cell[0] + narrowed};
            sum += (wide += unchanged) % 7 + (single += 0.25f);
            absent = turns % 50 == 0 ? cell : absent;
        } while (--turns > 0);
        return sum + cell[0] + (absent == null ? 0 : 1);
    }

    /** Its own handler must run once, and then its caller's. */
    static synchronized int failing(int turns) {
        try {
            for (int sum = 0; ; turns--) {
                sum += 1000 / turns;
            }
        } finally {
            cleanups++;
        }
    }

    static int depthAfter(int turns) {
        while (turns > 0) {
            turns--;
        }
        return new Throwable().getStackTrace().length;
    }

    /** Several frames of one method are in their loops at once. */
    static long recursive(int depth) {
        long sum = depth;
        for (int turn = 0; turn < 200; turn++) {
            sum = sum * 31 + (turn == 3 && depth > 0 ? recursive(depth - 1) : turn);
        }
        return sum;
    }

    /** The loop for which code is asked may be over when it comes. */
    static long successive(int turns) {
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            for (int turn = 0; turn < turns; turn++) {
                sum += turn;
            }
            for (int turn = turns; turn > 0; turn--) {
                sum ^= sum << 3 | turn;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(everyKind(300, (byte) -3));
        try {
            failing(300);
        } catch (ArithmeticException thrown) {
            System.out.println(cleanups + " " + thrown.getStackTrace().length + " " + Thread.holdsLock(LeavingFrames.class));
        }
        System.out.println(depthAfter(300) + " " + recursive(20));
        IntToLongFunction called = LeavingFrames::successive;
        System.out.println(java.util.stream.IntStream.of(40, 300).mapToLong(called).sum());
    }
}
