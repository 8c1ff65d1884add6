// jvm-only
import java.lang.invoke.*;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Code that has been compiled for the objects, handles and paths that it has seen meets others. */
public class KnownObjects {
    static final int TURNS = 1500;
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType UNARY = MethodType.methodType(int.class, int.class);

    interface Turn {
        long run(int turn) throws Throwable;
    }

    record Pair(int number, int[] cells) {}

    static class Cell {
        final int number;
        private int secret = 5;

        Cell(int number) {
            this.number = number;
        }

        int add(int other) {
            return number + other;
        }
    }

    static final Pair PAIR = new Pair(3, new int[] {1, 2});
    static final Cell CELL = new Cell(1);
    static final List<String> WORDS = List.of("a", "bc");
    static final MutableCallSite MUTABLE = new MutableCallSite(adding(1));
    static final VolatileCallSite VOLATILE = new VolatileCallSite(adding(2));
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle THROUGH_MUTABLE = MUTABLE.dynamicInvoker(), THROUGH_VOLATILE = VOLATILE.dynamicInvoker();
    static final MethodHandle SWITCHED = POINT.guardWithTest(adding(10), adding(20));
    static final MethodHandle ADD, APPLY, MAKE, SECRET, CAUGHT;

    static {
        try {
            ADD = LOOKUP.findVirtual(Cell.class, "add", UNARY);
            APPLY = LOOKUP.findVirtual(IntUnaryOperator.class, "applyAsInt", UNARY);
            MAKE = LOOKUP.findConstructor(Cell.class, MethodType.methodType(void.class, int.class));
            SECRET = LOOKUP.findGetter(Cell.class, "secret", int.class);
            MethodHandle divide = LOOKUP.findStatic(Math.class, "floorDiv", UNARY.appendParameterTypes(int.class));
            MethodHandle handler = MethodHandles.dropArguments(adding(-7), 0, ArithmeticException.class);
            CAUGHT = MethodHandles.catchException(
                    MethodHandles.insertArguments(divide, 0, 10_000), ArithmeticException.class, handler);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    static MethodHandle adding(int number) {
        try {
            MethodHandle sum = LOOKUP.findStatic(Integer.class, "sum", UNARY.appendParameterTypes(int.class));
            return MethodHandles.insertArguments(sum, 0, number);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    static void show(String name, Turn turn) {
        long sum = 0;
        for (int count = 0; count < TURNS; count++) {
            try {
                sum = sum * 31 + turn.run(count);
            } catch (Throwable thrown) {
                sum += thrown.getClass().getName().hashCode();
            }
        }
        System.out.println(name + " " + sum);
    }

    static boolean isLate(int turn) {
        return turn > TURNS * 2 / 3;
    }

    static class Outsider {
        static long call(Method method) throws Exception {
            return ((Class<?>) method.invoke(null, "KnownObjects")).getName().length()
                    + MethodHandles.lookup().lookupClass().getName().length();
        }
    }

    public static void main(String[] args) throws Exception {
        show("elements", turn -> PAIR.number() + PAIR.cells()[turn & 1]++ + WORDS.get(turn & 1).length());
        Field number = Cell.class.getDeclaredField("number");
        number.setAccessible(true);
        show("a final field", turn -> {
            if (turn % 400 == 399) {
                number.setInt(CELL, turn);
            }
            return CELL.number;
        });
        show("call sites", turn -> {
            int before = (int) THROUGH_MUTABLE.invokeExact(turn);
            if (isLate(turn) && turn % 25 == 0) {
                MUTABLE.setTarget(adding(turn));
                VOLATILE.setTarget(adding(-turn));
            }
            return before + 3L * (int) THROUGH_MUTABLE.invokeExact(turn) + (int) THROUGH_VOLATILE.invokeExact(turn);
        });
        show("a switch point", turn -> {
            if (turn == TURNS - 100) {
                SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
            }
            return (int) SWITCHED.invokeExact(turn);
        });
        Cell other = new Cell(4) {
            int add(int more) {
                return -more;
            }
        };
        show("receivers", turn -> (int) ADD.invokeExact(!isLate(turn) ? CELL : turn % 2 == 0 ? other : null, turn));
        IntUnaryOperator twice = it -> it * 2, thrice = it -> it * 3;
        show("an interface", turn -> (int) APPLY.invokeExact(isLate(turn) ? thrice : twice, turn));
        show("a constructor", turn -> (int) SECRET.invokeExact((Cell) MAKE.invokeExact(turn)));
        show("a wrong type", turn -> isLate(turn) ? (long) ADD.invokeExact(CELL, turn) : (long) ADD.invoke(CELL, turn));
        show("a handler", turn -> (int) CAUGHT.invokeExact(isLate(turn) ? turn % 3 : 1 + turn));
        MethodHandle[] handles = {adding(1), ADD.bindTo(CELL), THROUGH_MUTABLE, SWITCHED};
        show("changing handles", turn -> (int) handles[turn & 3].invokeExact(turn));
        Method forName = Class.class.getMethod("forName", String.class);
        show("callers", turn -> Outsider.call(forName));
        Class<?>[] classes = {int.class, int[].class, String[].class, Runnable.class, String.class, void.class, Object.class};
        show("classes", turn -> {
            Class<?> own = classes[turn % 7];
            return (own.isArray() ? 1 : 0) + (own.isPrimitive() ? 2 : 0) + (own.isInterface() ? 4 : 0)
                    + (own.isAssignableFrom(isLate(turn) && turn % 9 == 0 ? null : classes[turn % 5]) ? 8 : 0)
                    + (own.isInstance(turn % 2 == 0 ? "" : null) ? 16 : 0) + 32L * own.getModifiers();
        });
        show("boxes", turn -> {
            Integer small = turn & 63;
            Long large = turn + 1000L;
            Double half = turn / 2.0;
            Object[] kept = turn == TURNS - 1 ? new Object[] {small, large, half} : null;
            return kept == null ? small + large + half.longValue() : kept[0] == (Integer) (turn & 63) ? List.of(kept).hashCode() : 0;
        });
    }
}
