// jvm-only
// releases: 21 25
import java.util.Arrays;
import java.util.List;

/** Pattern switches and record patterns. */
public class Patterns {
    sealed interface Shape permits Circle, Pair, Unit {}
    record Circle(double radius) implements Shape {}
    record Pair(Shape left, Shape right) implements Shape {}
    enum Unit implements Shape { POINT, LINE { @Override public String toString() { return "line"; } } }
    record Box<T>(T content) {}
    record Broken(int value) {
        public int value() { throw new ArithmeticException("accessor"); }
    }

    static String shape(Shape shape) {
        return switch (shape) {
            case Circle(double radius) when radius > 1 -> "large " + radius;
            case Circle circle -> "small " + circle;
            case Pair(Circle(var radius), Unit unit) -> radius + " and " + unit;
            case Pair(var left, var right) -> "(" + shape(left) + ", " + shape(right) + ")";
            case Unit.POINT -> "point";
            case Unit.LINE -> "line";
        };
    }

    static String any(Object object) {
        return switch (object) {
            case null -> "null";
            case Integer number when number < 0 -> "negative";
            case Number number -> "number " + number;
            case int[] array -> array.length + " ints";
            case Box<?>(String text) when !text.isEmpty() -> "text " + text;
            case Box<?>(Box<?> inner) -> "box of " + any(inner);
            case Broken(int value) -> "value " + value;
            case List<?> list when list.isEmpty() -> "empty";
            default -> object.getClass().getSimpleName();
        };
    }

    static String constants(String text, Character letter, Unit unit) {
        return switch (text) { case "a", "b" -> "listed"; case String s when s.length() > 2 -> "long"; default -> "other"; }
            + switch (letter) { case 'x' -> " x"; case Character c when c > 'x' -> " late"; default -> " early"; }
            + switch (unit) { case POINT -> " point"; case Unit u when text.equals("a") -> " a " + u; case Unit u -> " " + u.name(); };
    }

    public static void main(String[] args) {
        Shape nested = new Pair(new Pair(new Circle(3), Unit.LINE), new Pair(Unit.POINT, Unit.LINE));
        for (Shape shape : Arrays.asList(new Circle(2), new Circle(-0.0), nested, new Pair(null, null), null)) {
            try {
                System.out.println(shape(shape));
            } catch (NullPointerException e) {
                System.out.println(e.getClass());
            }
        }
        Object[] objects = {null, -1, 1, 2L, new int[3], new long[0], new Box<>("s"), new Box<>(""),
            new Box<>(new Box<>(null)), List.of(), 'c', new Broken(1)};
        for (Object object : objects) {
            try {
                System.out.println(any(object) + " " + (object instanceof Box<?>(CharSequence text) ? text.length() : -1));
            } catch (MatchException e) {
                System.out.println(e + " from " + e.getCause());
            }
        }
        System.out.println(constants("a", 'x', Unit.LINE) + ", " + constants("abc", 'z', Unit.POINT) + ", " + constants("", 'a', Unit.LINE));
        System.out.println(nested + " " + nested.equals(nested) + " " + new Circle(1).hashCode());
    }
}
