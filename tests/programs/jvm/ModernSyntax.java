/** What javac leaves to invokedynamic and nestmates: concatenation, records and pattern switches. */
public class ModernSyntax {
    sealed interface Shape {
        private String prefix() {
            return "shape ";
        }

        default String describe() {
            return prefix() + this;
        }
    }

    record Point(int x, long y) implements Shape {}

    record Labelled(String label, Shape inner, boolean z, byte b, char c, short s) implements Shape {}

    record Empty() implements Shape {}

    record Real(float f, double d) {}

    enum Level { LOW, HIGH { }, OTHER }

    static class Nestmate {
        private static int count = 3;
        private long secret = 5;

        private Nestmate() {}

        private long reveal() {
            return secret + count++;
        }
    }

    static String classify(Object object) {
        return switch (object) {
            case null -> "null";
            case Point point && point.x() > 1 -> "far " + point.y();
            case Point point -> "near " + point.x();
            case Shape shape -> shape.describe();
            case String text && text.isEmpty() -> "empty";
            case CharSequence text -> "text " + text;
            case int[] array -> "ints " + array.length;
            default -> "other";
        };
    }

    static String constants(String text, Integer number, Level level) {
        return switch (text) { case "a", "b" -> 1; case String other && other.length() > 1 -> 2; default -> 3; }
                + " " + switch (number) { case 1 -> 1; case Integer other && other > 500 -> 2; default -> 3; }
                + " " + switch (level) { case HIGH -> 1; case Level other && number > 1 -> 2; default -> 3; };
    }

    public static void main(String[] args) {
        byte b = -1;
        char c = '\u20ac';
        char[] noChars = null;
        Object nameless = new Object() {
            @Override
            public String toString() {
                Probe.collect();
                return null;
            }
        };
        Probe.print(b + "\1" + c + "\2" + noChars + nameless + (short) b + (b < 0) + Long.MIN_VALUE * b + null);

        Shape labelled = new Labelled(null, new Point(1, -2), true, b, c, (short) 300);
        Object[] objects = {null, new Point(2, 3), new Point(1, -2), labelled, new Empty(), "", "x", new int[2], 1};
        for (Object object : objects) {
            Probe.print(classify(object) + " " + labelled.equals(object) + " " + new Point(2, 3).equals(object));
        }
        Probe.print(labelled.hashCode() + " " + new Empty().hashCode() + " " + new Real(1, -0.0).hashCode());
        Probe.print(new Real(Float.NaN, 0).equals(new Real(Float.NaN, 0)) + " "
                + new Real(1, 0).equals(new Real(1, -0.0)));
        Probe.print(constants("b", 1, Level.HIGH) + constants("ab", 1000, Level.LOW) + constants("c", 0, Level.OTHER));
        Probe.attempt("no case for null", () -> constants("a", null, Level.LOW));

        Nestmate nestmate = new Nestmate(), none = null;
        nestmate.secret += Nestmate.count;
        Probe.print("nestmate", nestmate.reveal() + nestmate.reveal());
        Probe.attempt("private call on null", () -> none.reveal());
    }
}
