/** `total` has one call, and two classes could receive it. */
public class Calls {
    interface Shape {
        int area();
    }

    static class Square implements Shape {
        public int area() {
            return 4;
        }
    }

    static class Circle implements Shape {
        public int area() {
            return 3;
        }
    }

    static int total(Shape shape) {
        return shape.area() + 1;
    }

    static void setUp() {
        System.out.println(total(new Square()) + total(new Circle()));
    }
}
