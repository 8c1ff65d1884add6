import java.util.Arrays;

/** Copies, comparisons and searches at each of the small sizes that have code of their own. */
public class ShortRuns {
    static long digest;

    static void copy(Object source, int from, Object target, int to, int count) {
        try {
            System.arraycopy(source, from, target, to, count);
        } catch (RuntimeException thrown) {
            digest += thrown.getClass().getName().hashCode();
        }
        digest = digest * 31 + Arrays.deepHashCode(new Object[] {target});
    }

    public static void main(String[] args) {
        String letters = "abcdefghijklmnopqrstuvwxyz";
        for (int count = -1; count < 20; count++) {
            for (int from = -1; from < 9; from++) {
                Object[] arrays = {letters.getBytes(), letters.toCharArray(), letters.chars().toArray(),
                    letters.chars().asLongStream().toArray(), letters.split(""), new boolean[26], "text", null};
                for (Object array : arrays) copy(array, from, array, 3, count);
                copy(arrays[0], from, arrays[5], 0, count);
                Object[] mixed = Arrays.copyOf((Object[]) arrays[4], 26, Object[].class);
                mixed[12] = 12;
                copy(mixed, from, new String[20], 1, count);
            }
            System.out.println(digest);
        }
        for (int length = 0; length < 20; length++) {
            String text = letters.substring(0, length), wide = "\u20ac" + text + text;
            StringBuilder found = new StringBuilder().append(text.equals(new String(text.toCharArray())));
            for (int place = 0; place < length; place++) {
                String part = text.substring(place, Math.min(length, place + 3));
                found.append(text.equals(text.replace(text.charAt(place), '?')) ? " =" : " ");
                found.append(text.indexOf(part, 1)).append(',').append(wide.indexOf(part, length));
            }
            System.out.println(found.append(' ').append(wide.indexOf(wide + "a")));
        }
        double[] corners = {0, -0.0, 1, -1, 2, -2, 4, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        for (double x : corners) {
            StringBuilder line = new StringBuilder();
            for (double y : corners) line.append(Math.pow(x, y)).append(' ');
            for (double value : new double[] {Math.sin(x), Math.cos(x), Math.exp(x), Math.log(x)}) {
                line.append((float) value).append(' ');
            }
            System.out.println(line);
        }
        System.out.println(Math.pow(0.0013831258644536654, 0.5) + " " + Math.pow(-0.0, 0.5));
        // These lie so close to a multiple of a right angle that reducing them loses most of their bits.
        for (double x : new double[] {0x1.81ae0dffa3b33p959, 0x1.cb44e86bc192bp648, 0x1.6ac5b262ca1ffp849}) {
            double sine = StrictMath.sin(x), cosine = StrictMath.cos(x);
            System.out.println(Math.abs(Math.sin(x) - sine) <= Math.ulp(sine) && Math.abs(Math.cos(x) - cosine) <= Math.ulp(cosine));
        }
    }
}
