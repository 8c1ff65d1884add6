// jvm-only
// Class files with one byte changed are defined or refused as on java. The property "stride" says
// how many bytes lie between those that are tried, and "messages" prints each error.
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

public class Format {
    sealed interface Shape permits Point {
        long LIMIT = 7;

        default String name() { return "shape"; }

        int area();
    }

    record Point(@Deprecated int area, List<String> tags) implements Shape {}

    abstract static class Sample<T> implements Serializable, Runnable {
        static final String TEXT = "text";
        volatile double level;

        native void outside();

        Supplier<Object> make(long size) throws Exception {
            try {
                return () -> new Object() {};
            } catch (RuntimeException e) {
                return null;
            }
        }
    }

    /** It defines the sealed interface again, so that the record may implement it. */
    static class Loader extends ClassLoader {
        String define(byte[] bytes, Class<?> original) throws Exception {
            if (original == Point.class) defineClass(null, read(Shape.class), 0, read(Shape.class).length);
            try {
                defineClass(null, bytes, 0, bytes.length);
                return "defined";
            } catch (LinkageError | SecurityException e) {
                return Boolean.getBoolean("messages") ? e.toString() : "refused";
            }
        }
    }

    static byte[] read(Class<?> type) throws Exception {
        try (var in = Format.class.getResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        }
    }

    public static void main(String[] args) throws Exception {
        int stride = Integer.getInteger("stride", 11);
        for (Class<?> type : List.of(Shape.class, Point.class, Sample.class)) {
            byte[] good = read(type);
            for (int at = 0; at < good.length; at += stride) {
                for (int change : new int[] {0x01, 0x04, 0x10, 0x80, good[at]}) {
                    byte[] bytes = good.clone();
                    bytes[at] ^= change;
                    System.out.println(type.getName() + " " + at + " " + change + ": " + new Loader().define(bytes, type));
                }
            }
        }
    }
}
