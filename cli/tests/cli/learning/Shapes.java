import java.lang.reflect.Proxy;

/** Makes two hot calls for so many seconds. One's receiver is of a class that is made at run time. */
public class Shapes {
    interface Shape {
        int area();
    }

    record Square(int side) implements Shape {
        public int area() {
            return side * side;
        }
    }

    record Dot() implements Shape {
        public int area() {
            return 0;
        }
    }

    static int area(Shape shape) {
        return shape.area();
    }

    static int next(Shape shape) {
        return shape.area() + 1;
    }

    static boolean turns(Shape square, Shape made) {
        boolean isRight = true;
        for (int i = 0; i < 1000; i++) isRight &= area(square) == 9 && next(made) == 8;
        return isRight;
    }

    public static void main(String[] args) {
        Class<?>[] types = {Shape.class};
        Shape made = (Shape) Proxy.newProxyInstance(Shapes.class.getClassLoader(), types, (self, method, given) -> 7);
        Shape square = new Square(3);
        boolean isRight = true;
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
        while (System.nanoTime() < end) isRight &= turns(square, made);
        System.out.println(isRight ? "right" : "wrong");
    }
}
