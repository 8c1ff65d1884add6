/** Calls with each number of arguments about the sizes of the interpreter's instructions. */
public class Arguments {
    /** Its initialiser allocates while the caller's references wait to be passed. */
    static class Late {
        static final String[] FILLER = new String[2000];

        static {
            java.util.Arrays.setAll(FILLER, index -> "filler " + index);
        }

        static String eleven(Object a, Object b, Object c, long d, Object e, Object f, Object g, float h,
                Object i, double j, Object k) {
            return "" + a + b + c + d + e + f + g + h + i + j + k;
        }
    }

    static int none() {
        return 7;
    }

    static long two(long a, int b) {
        return a * 3 - b;
    }

    static double three(float a, double b, long c) {
        return a * 5 - b * 3 + c;
    }

    long six(int a, int b, int c, int d, long e) {
        return (((a * 7L + b) * 7 + c) * 7 + d) * 7 + e;
    }

    static long seven(int depth, int a, int b, int c, int d, int e, int f) {
        return depth == 0 ? a : seven(depth - 1, b, c, d, e, f, a + 1) * 3 + f;
    }

    static Object fresh(int number) {
        return new StringBuilder().append(number).append(' ');
    }

    public static void main(String[] args) {
        for (int turn = 0; turn < 12; turn++) {
            System.out.println(two(1L << 40, none() + turn) + " " + three(turn, 0.25, -9));
            System.out.println(new Arguments().six(1, 2, turn, 4, 1L << 35) + " " + seven(turn * 9, 1, 2, 3, 4, 5, 6));
            System.out.println(Late.eleven(
                    fresh(1), fresh(2), fresh(3), turn, fresh(5), null, fresh(7), 0.5f, fresh(9), 1e9, fresh(11)));
            System.out.println(StrictMath.sqrt(turn - 2) + " " + StrictMath.atan2(turn, 3) + " " + StrictMath.sqrt(-0.0));
        }
    }
}
