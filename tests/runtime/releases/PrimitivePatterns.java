// jvm-only
// releases: 25
// args: --enable-preview

/** Primitive types in patterns and switches. */
public class PrimitivePatterns {
    static String narrowest(long value) {
        return switch (value) {
            case 0L -> "zero";
            case byte b -> "byte " + b;
            case char c -> "char " + (int) c;
            case int i -> "int " + i;
            case float f -> "float " + f;
            case long l -> "long " + l;
        };
    }

    static String narrowest(double value) {
        return switch (value) {
            case 0.5 -> "half";
            case int i when i > 0 -> "count " + i;
            case float f -> "float " + f;
            default -> "double";
        };
    }

    static String boxed(Object object) {
        return switch (object) {
            case int i -> "int " + i;
            case boolean b -> switch (b) { case true -> "yes"; case false -> "no"; };
            default -> "other";
        };
    }

    public static void main(String[] args) {
        for (long value : new long[] {0, -128, 128, -129, 1L << 40, (1L << 40) + 1}) System.out.println(narrowest(value));
        for (double value : new double[] {0.5, 3, -0.0, 0.1, Double.NaN}) System.out.println(narrowest(value));
        for (Object object : new Object[] {1, (short) 1, true, false, "s"}) System.out.println(boxed(object));
    }
}
