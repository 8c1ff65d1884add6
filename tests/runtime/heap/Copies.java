import java.util.Arrays;

/** `System.arraycopy` and `clone`, with each way in which they fail. */
public class Copies {
    static class Plain {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Pair extends Plain implements Cloneable {
        long number = 1L << 40;
        String text = "text";
    }

    static void copy(Object from, int fromIndex, Object to, int toIndex, int length) {
        try {
            System.arraycopy(from, fromIndex, to, toIndex, length);
        } catch (RuntimeException e) {
            System.out.println(e);
        }
        if (to != null && to.getClass().isArray()) {
            System.out.println(Arrays.deepToString(new Object[] {to}));
        }
    }

    public static void main(String[] args) throws Exception {
        long[] longs = {1, 2, 3, 4, 5};
        copy(longs, 0, longs, 1, 4);
        copy(longs, 2, longs, 0, 3);
        copy(longs, 5, longs, 5, 0);
        copy(new char[] {'a', 'b', 'c'}, 1, new char[] {'x', 'y', 'z'}, 0, 2);
        copy(null, 0, longs, 0, 0);
        copy(longs, 0, null, 0, 0);
        copy("text", 0, longs, 0, 0);
        copy(longs, 0, "text", 0, 0);
        copy(new byte[1], 0, new boolean[1], 0, 0);
        copy(longs, 0, new Object[1], 0, 0);
        copy(new String[1], 0, longs, 0, 0);
        for (Object array : new Object[] {new int[3], new String[3]}) {
            copy(array, -1, array, -2, -3);
            copy(array, 0, array, -2, -3);
            copy(array, 0, array, 0, -3);
            copy(array, 4, array, 0, 0);
            copy(array, 1, array, 2, 2);
            copy(array, Integer.MAX_VALUE, array, 0, Integer.MAX_VALUE);
        }
        copy(new Object[] {"a", null, 3, "d"}, 0, new String[] {"w", "x", "y", "z"}, 0, 4);
        copy(new Integer[] {null, 2}, 0, new String[] {"x", "y"}, 0, 2);
        copy(new int[][] {{1}}, 0, new long[1][], 0, 1);
        copy(new String[] {"a"}, 0, new Comparable<?>[1], 0, 1);

        Pair pair = new Pair();
        synchronized (pair) {
            Pair copy = (Pair) pair.copy();
            System.out.println(copy.number + " " + copy.text + " " + Thread.holdsLock(copy));
        }
        System.out.println(Arrays.toString(new byte[] {1, 2, 3}.clone()));
        try {
            new Plain().copy();
        } catch (CloneNotSupportedException e) {
            System.out.println(e);
        }
    }
}
