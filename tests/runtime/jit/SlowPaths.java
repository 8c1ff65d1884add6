/**
 * Optimised code finds a call's last arguments in the frame, and a failed bounds check's in whatever it
 * has compared. A slow path that comes back must leave every register as it was.
 */
public class SlowPaths {
    static final int TURNS = 20_000;

    interface Mixer {
        long mix(Object a, double x, int b, Object c, float y, long d, Object e);

        long many(Object a, int b, Object c, long d, Object e, int f, Object g);
    }

    static class Plain implements Mixer {
        public long mix(Object a, double x, int b, Object c, float y, long d, Object e) {
            return hash(a) + 3 * (long) x + 5 * b + 7 * hash(c) + 11 * (long) y + 13 * d + 17 * hash(e);
        }

        public long many(Object a, int b, Object c, long d, Object e, int f, Object g) {
            return hash(a) + 3 * b + 5 * hash(c) + 7 * d + 11 * hash(e) + 13 * f + 17 * hash(g);
        }
    }

    static class Second extends Plain {}

    static class Third extends Plain {
        public long mix(Object a, double x, int b, Object c, float y, long d, Object e) {
            return -super.mix(e, y, b, a, (float) x, d, c);
        }
    }

    static int hash(Object it) {
        return String.valueOf(it).hashCode();
    }

    static long calls(Mixer[] mixers, Object a, Object b) {
        long sum = 0;
        for (int turn = 0; turn < mixers.length; turn++) {
            Mixer mixer = mixers[turn];
            sum += mixer.mix(a, 2.5, -1, b, turn, 1L << 40, null);
            sum += mixer.mix(b, turn, turn, a, 1.5f, -7, b);
            sum += ((Plain) mixer).mix(null, 0, 0, null, 0, 0, a);
            sum += mixer.many(a, 1, b, -1L << 33, null, turn, a);
        }
        return sum;
    }

    /** More values are live than there are registers, and each access can be the one that fails. */
    static long crowded(int[] a, long[] b, byte[] c, int i, int j, int k, int l, int m, int n) {
        long sum = 0;
        int p = i * 3, q = j * 5, r = k * 7, s = l * 9, t = m * 11, u = n * 13;
        for (int turn = 0; turn < 3; turn++) {
            sum += a[i] + b[j] + c[k] + a[l] + b[m] + c[n];
            sum += p++ ^ q++ ^ r++ ^ s++ ^ t++ ^ u++;
            sum += a[a[0]] + b[2] + c[300];
        }
        return sum + p + q + r + s + t + u;
    }

    /** Here the allocator moves values between a comparison and its branch. */
    static int shuffled(int[] a, int[] b, int[] c, int i, int j, int k, int l, int m, int n) {
        for (int turn = 0; turn < 3; turn++) {
            i += b[i];
            k += b[m];
            k += c[i];
            l += b[j];
            c[i--] = b[j--];
        }
        return i + j + k + l + m + n;
    }

    static int fixed(int index, int[] other) {
        int[] small = new int[3], large = new int[200];
        int sum = 0;
        for (int turn = 0; turn < 2; turn++) {
            large[index] += turn;
            sum += other[0] + large[index] + small[index]++;
        }
        return sum + hash(small.length + large.length);
    }

    static class Late {
        static int value = 7;
    }

    /** The last turn initialises a class, links a string, and misses in a cast and a store. */
    static long rejoining(Object[] into, Object thing, int turns, int a, int b, long c, double d) {
        for (int turn = 0; turn < turns; turn++) {
            a += b * turn;
            b ^= a >> 3;
            c += a - b;
            d += c;
            if (turn == 5) {
                a += Late.value + "met late".length();
                into[0] = (Comparable<?>) thing;
            }
        }
        return a + 3L * b + 5 * c + (long) d + hash(thing);
    }

    static void show(java.util.function.LongSupplier work) {
        try {
            System.out.println(work.getAsLong());
        } catch (ArrayIndexOutOfBoundsException | ArrayStoreException e) {
            System.out.println(e + " at line " + e.getStackTrace()[0].getLineNumber());
        } catch (ClassCastException | NullPointerException e) {
            System.out.println(e.getClass() + " at line " + e.getStackTrace()[0].getLineNumber());
        }
    }

    public static void main(String[] args) {
        Mixer[] mixers = {new Plain(), new Second(), new Third()};
        int[] a = new int[4];
        long[] b = new long[5];
        byte[] c = new byte[301];
        long sum = 0;
        for (int turn = 0; turn < TURNS; turn++) {
            sum += calls(mixers, "a", turn) + crowded(a, b, c, 1, 2, 3, 3, 4, 5) + fixed(2, a);
            sum += shuffled(a, new int[6], new int[6], 5, 5, 0, 0, 1, 2);
            sum += rejoining(null, "", 5, turn, 2, 3, 4);
        }
        System.out.println(sum);

        show(() -> calls(new Mixer[] {new Third(), null}, "a", "b"));
        for (int place = 0; place < 6; place++) {
            for (int wrong : new int[] {-1 - place, 1000 + place, Integer.MIN_VALUE}) {
                int[] at = new int[6];
                at[place] = wrong;
                show(() -> crowded(a, b, c, at[0], at[1], at[2], at[3], at[4], at[5]));
            }
        }
        show(() -> crowded(new int[] {9}, b, c, 0, 0, 0, 0, 0, 0));
        show(() -> crowded(a, new long[2], c, 0, 0, 0, 0, 0, 0));
        show(() -> crowded(a, b, new byte[300], 0, 0, 0, 0, 0, 0));
        java.util.Random random = new java.util.Random(1);
        for (int round = 0; round < 60; round++) {
            int[] at = random.ints(6, 0, 12).toArray(), values = random.ints(10, 0, 3).toArray();
            show(() -> shuffled(a, values, new int[9], at[0], at[1], at[2], at[3], at[4], at[5]));
        }
        show(() -> fixed(3, a));
        show(() -> fixed(200, a));
        show(() -> fixed(0, new int[0]));
        show(() -> rejoining(new CharSequence[1], new StringBuilder("x"), 9, 1, 2, 3, 4));
        show(() -> rejoining(new CharSequence[1], 1, 9, 1, 2, 3, 4));
        show(() -> rejoining(new Object[1], new Object(), 9, 1, 2, 3, 4));
    }
}
