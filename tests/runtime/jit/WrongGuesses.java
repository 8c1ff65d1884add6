// Each method runs until it is compiled on one sort of input, and then gets another.
import java.util.function.IntSupplier;

public class WrongGuesses {
    static final int TURNS = 30_000;

    interface Shape { int sides(); }
    static class Triangle implements Shape { public int sides() { return 3; } }
    static class Square implements Shape { public int sides() { return 4; } }
    static class Pentagon implements Shape { public int sides() { return 5; } }
    static class Rhombus extends Square {}
    static class Open extends Square { public int sides() { return super.sides() - 1; } }
    static class Broken implements Shape {
        public int sides() { throw new IllegalStateException("no sides"); }
    }

    static class Account {
        int balance = 100;
        int fee() { return 1; }
        int net() { return balance - fee(); }
    }

    /** Only reflection names it, so it is loaded after the calls of its methods were compiled. */
    static class Premium extends Account {
        static { System.out.println("Premium is initialised"); }
        int fee() { return 40; }
    }

    static class Late {
        static int count = 7;
        static { System.out.println("Late is initialised"); }
        int value = 11;
        static int next() { return count++; }
    }

    static class Doomed {
        static final int VALUE = Integer.parseInt("doomed");
    }

    static int sides(Shape shape) { return shape.sides(); }
    static int sidesOfTwo(Shape shape) { return 10 * shape.sides(); }
    static int net(Account account) { return account.net(); }

    static int rarely(int turn, Object thing) {
        if (turn == -1) return Late.next() + new Late().value;
        if (turn == -2) return thing instanceof Late ? 1 : 0;
        if (turn == -3) return Doomed.VALUE;
        if (turn == -4) return ((String) thing).length();
        return turn & 3;
    }

    static int through(int turn, Object thing) { return rarely(turn, thing) + 1; }

    static void train(IntSupplier work) throws InterruptedException {
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            for (int turn = 0; turn < TURNS; turn++) sum += work.getAsInt();
            Thread.sleep(10);
        }
        System.out.println("trained " + sum);
    }

    static void show(IntSupplier work) {
        try {
            System.out.println(work.getAsInt());
        } catch (RuntimeException | LinkageError thrown) {
            System.out.print(thrown.getClass().getName());
            for (StackTraceElement frame : thrown.getStackTrace()) {
                if (frame.getMethodName().startsWith("lambda")) break;
                System.out.print(" " + frame.getMethodName() + ":" + frame.getLineNumber());
            }
            System.out.println();
        }
    }

    public static void main(String[] args) throws Exception {
        Shape triangle = new Triangle(), square = new Square();
        train(() -> sides(triangle));
        train(() -> sidesOfTwo(triangle) + sidesOfTwo(square));
        Shape[] others = {
            square, new Pentagon(), new Rhombus(), new Open(), () -> 9, new Broken(), null, triangle,
        };
        for (Shape shape : others) {
            show(() -> sides(shape));
            show(() -> sidesOfTwo(shape));
        }

        Account plain = new Account();
        train(() -> net(plain));
        Account late = (Account) Class.forName("WrongGuesses$Premium").getDeclaredConstructor().newInstance();
        show(() -> net(late));
        train(() -> net(late) + net(plain));

        int[] turn = {0};
        train(() -> through(turn[0]++, "text"));
        for (int rare : new int[] {-2, -1, -1, -2, -3, -3, -4}) show(() -> through(rare, "text"));
        show(() -> through(-2, new Late()));
        show(() -> through(-4, plain));
    }
}
