// ways: jit hasty-stress
/** A loop's code hands its frame back at the outer loop's top, which must see what was assigned on the way there. */
public class LeftLoops {
    static long sum(int[] cells) {
        long sum = 0;
        double weight = 1;
        for (int turn = 0; turn < 3; turn++) {
            if (weight < 8) sum += 1000;
            try {
                for (int i = 0; ; i++) sum += cells[i];
            } catch (ArrayIndexOutOfBoundsException e) {
                sum++;
            }
            weight = 100;
        }
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(sum(new int[20_000]));
    }
}
