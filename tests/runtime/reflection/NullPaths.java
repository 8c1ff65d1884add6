import java.util.*;

/** What a NullPointerException says of paths that start at no variable. */
public class NullPaths {
    static NullPaths none, some = new NullPaths();
    static boolean[] booleans; static char[] chars; static short[] shorts; static int[] ints, indices = {0};
    static long[] longs; static float[] floats; static double[] doubles; static Object[] objects;
    static NullPaths[][] grid = new NullPaths[2][200];
    static RuntimeException error;
    static List<String> list;
    NullPaths next, self = this;
    long wide;
    int index;

    static NullPaths find(String a, Object[] b, StringBuilder c, int[][] d, List<?> e) { return null; }
    static int zero() { return 0; }
    void take(double d, Integer boxed) {}

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        attempt(() -> System.out.println(booleans[0]));
        attempt(() -> System.out.println(chars[0]));
        attempt(() -> System.out.println(floats[0]));
        attempt(() -> System.out.println(doubles[0]));
        attempt(() -> System.out.println(longs[0]));
        attempt(() -> System.out.println(objects.length));
        attempt(() -> shorts[0] = 1);
        attempt(() -> ints[0] = 1);
        attempt(() -> floats[0] = 1);
        attempt(() -> doubles[0] = 1);
        attempt(() -> objects[0] = "");
        attempt(() -> none.wide = 1);
        attempt(() -> System.out.println(some.next.wide));
        attempt(() -> some.self.self.self.self.self.self.next.take(1, 2));
        attempt(() -> grid[1][150].take(1, 2));
        attempt(() -> grid[indices[0]][zero()].index++);
        attempt(() -> grid[some.index][zero() + 1].index++);
        attempt(() -> find("", null, null, null, null).hashCode());
        attempt(() -> new NullPaths().next.toString());
        attempt(() -> ((String) (Object) none).length());
        attempt(() -> list.size());
        attempt(() -> System.out.println(new HashMap<String, Integer>().get("") + 1));
        attempt(() -> { throw error; });
        attempt(() -> { synchronized (none) { zero(); } });
        attempt(() -> { throw new NullPointerException(); });
        attempt(() -> { throw new NullPointerException("own"); });
        attempt(() -> Objects.requireNonNull(null));
        attempt(() -> System.arraycopy(null, 0, null, 0, 0));
    }
}
