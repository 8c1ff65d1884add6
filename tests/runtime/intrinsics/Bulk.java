// jvm-only
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;

/** Strings and arrays, at lengths around the blocks that the leaves work in, and what they decline. */
public class Bulk {
    static long digest;

    static void note(long... values) {
        for (long value : values) digest = digest * 1_000_003 + value;
    }

    static void note(byte[] bytes) {
        for (byte value : bytes) note(value);
    }

    static void strings(String text, String other) {
        note(text.equals(other) ? 1 : 0, text.compareTo(other), other.compareTo(text), other.hashCode());
        note(text.compareTo(other + "x"), other.indexOf('é'), other.indexOf('€', 3), other.indexOf('b', 17));
        note(other.indexOf(text.substring(text.length() / 2)), other.indexOf("ab", 14), other.indexOf("€a"));
        note(new String(other.toCharArray()).equals(other) ? 1 : 0, (other + "€€").substring(1).hashCode());
        for (var charset : Arrays.asList(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII)) {
            note(other.getBytes(charset));
            note(new String(other.getBytes(charset), charset).hashCode());
            note(charset.encode(CharBuffer.wrap(other.toCharArray())).hashCode());
        }
    }

    static void arrays(int length, int place) {
        byte[] bytes = new byte[length];
        char[] chars = new char[length];
        short[] shorts = new short[length];
        int[] ints = new int[length];
        double[] doubles = new double[length];
        Arrays.fill(bytes, place, length, (byte) -3);
        Arrays.fill(chars, 0, place, '\uffee');
        Arrays.fill(shorts, (short) -7);
        Arrays.fill(ints, place, length, -9);
        Arrays.fill(doubles, place, length, -0.0);
        note(Arrays.hashCode(bytes), Arrays.hashCode(chars), Arrays.hashCode(shorts), Arrays.hashCode(ints));
        note(Arrays.mismatch(bytes, new byte[length]), Arrays.mismatch(ints, new int[length]));
        note(Arrays.mismatch(doubles, new double[length]), Arrays.compare(chars, chars.clone()));
        note(ByteBuffer.wrap(bytes).mismatch(ByteBuffer.allocate(length)));
        System.arraycopy(ints, 0, ints, length - place, place);
        note(Arrays.hashCode(Arrays.copyOf(ints, place + 1)));
    }

    static void attempt(Supplier<Object> work) {
        try {
            System.out.println(Arrays.deepToString(new Object[] {work.get()}));
        } catch (RuntimeException e) {
            String message = e instanceof NullPointerException ? "" : e.getMessage();
            System.out.println(e.getClass() + " " + message + " in " + e.getStackTrace()[0].getMethodName());
        }
    }

    static Object copied(Object source, int from, Object target, int to, int count) {
        System.arraycopy(source, from, target, to, count);
        return target;
    }

    static Object filled(Object[] array, int from, int to, Object value) {
        Arrays.fill(array, from, to, value);
        return array;
    }

    /** The first call of a native goes by the bridge, and later ones try its shortcut. */
    static void corners() {
        for (int[] range : new int[][] {{0, 2}, {2, 2}, {1, 0}, {-1, 1}, {0, 3}, {3, 3}, {1, Integer.MAX_VALUE}}) {
            attempt(() -> filled(new String[2], range[0], range[1], "s"));
            attempt(() -> copied(new long[] {1, 2}, range[0], new long[2], 0, range[1]));
            attempt(() -> copied(new String[] {"a", "b"}, 0, new Object[2], range[1], -range[0]));
            attempt(() -> new String(new char[] {'a', '€'}, range[0], range[1]).length());
        }
        attempt(() -> filled(new String[2], 0, 1, 1));
        attempt(() -> filled(new String[2], 0, 0, 1));
        attempt(() -> filled(null, 0, 0, null));
        attempt(() -> {
            Arrays.fill((long[]) null, 1);
            return null;
        });
        attempt(() -> copied(new Object[] {"a", 1}, 0, new String[2], 0, 2));
        attempt(() -> copied(new int[1], 0, new float[1], 0, 1));
        attempt(() -> copied("no array", 0, "no array", 0, 0));
        attempt(() -> copied(null, 0, new int[1], 0, 0));
        attempt(() -> Arrays.hashCode((int[]) null));
        attempt(() -> Array.newInstance(String.class, 2));
        attempt(() -> Array.newInstance(int.class, -1));
        attempt(() -> Array.newInstance(void.class, 1));
        attempt(() -> Array.getLength(new int[3]) + Array.getLength("no array"));
        attempt(() -> Objects.requireNonNull(null, "message"));
        for (Object object : new Object[] {null, "s", 1, new int[0]}) {
            attempt(() -> String.class.cast(object));
            attempt(() -> Comparable.class.isInstance(object) + " " + int.class.isInstance(object));
            attempt(() -> object.getClass().isArray() + " " + object.getClass().isAssignableFrom(String.class));
            attempt(() -> System.identityHashCode(object) == System.identityHashCode(object));
        }
    }

    public static void main(String[] args) {
        for (int length : new int[] {0, 1, 8, 15, 16, 17, 35}) {
            String text = "aab".repeat(length).substring(0, length);
            for (int place = 0; place <= length; place += 1 + length / 4) {
                arrays(length, place);
                for (String odd : new String[] {"", "é", "€"}) {
                    String other = text.substring(0, place) + odd + text.substring(place);
                    strings(text, other);
                    strings(text + '€', other + '€');
                }
            }
            System.out.println(length + ": " + digest);
        }
        corners();
        corners();
    }
}
