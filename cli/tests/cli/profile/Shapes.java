import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.IntSupplier;

/** Calls with one, a few and many receivers. Its argument says how to end. */
public class Shapes {
    interface Shape { int area(); }

    record Point() implements Shape { public int area() { return 0; } }
    record Line(int length) implements Shape { public int area() { return 12 / length; } }
    record Scaled(Shape inner) implements Shape { public int area() { return 4 * inner.area(); } }
    static class Square implements Shape { public int area() { return 9; } }
    static class Tile extends Square {}
    /** It is not initialised until after the loop, whatever a profile says. */
    static class Late extends Square {
        static { System.out.println("late"); }
        public int area() { return -1; }
    }

    static int one(Shape shape) { return shape.area(); }
    static int few(Shape shape) { return shape.area(); }
    static int many(Shape shape) { return shape.area(); }
    static int lambda(IntSupplier supplier) { return supplier.getAsInt(); }
    static int hidden(Shape shape) { return shape.area(); }
    static int once() { return 1; }

    static int sum(Collection<Shape> shapes) {
        int sum = 0;
        for (Shape shape : shapes) sum += many(shape);
        return sum;
    }

    static synchronized String attempt(Shape shape) {
        try {
            return "area " + (one(shape) + hidden(shape) + many(shape));
        } catch (RuntimeException e) {
            return e + " " + Arrays.toString(e.getStackTrace());
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] square = Shapes.class.getResourceAsStream("Shapes$Tile.class").readAllBytes();
        Class<?> nameless = MethodHandles.lookup().defineHiddenClass(square, true).lookupClass();
        Shape hidden = (Shape) nameless.getDeclaredConstructor().newInstance();
        List<Shape> shapes = new ArrayList<>(
                List.of(new Point(), new Line(3), new Scaled(new Line(2)), new Square(), new Tile()));
        long total = once();
        for (int i = 0; i < 30_000; i++) {
            total += one(shapes.get(3)) + few(shapes.get(i % 4 == 0 ? 0 : 1)) + sum(shapes);
            total += lambda(shapes::size) + hidden(hidden);
        }
        System.out.println(total + " " + sum(new LinkedList<>(shapes)) + " " + lambda(() -> 7));
        for (Shape shape : Arrays.asList(hidden, new Late(), new Line(0), new Scaled(null), null, () -> 5)) {
            System.out.println(attempt(shape));
        }
        switch (args[0]) {
            case "exit" -> System.exit(3);
            case "throw" -> throw new IllegalStateException();
            default -> {}
        }
    }
}
