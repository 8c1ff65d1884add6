import java.lang.invoke.MethodHandle;
import java.util.function.IntSupplier;

/** One method for each thing that the emitter adds to bytecode or puts in a call site's place. */
class Sample {
    enum Color { RED, GREEN }

    record Point(long x, float y, boolean isShown, String label) {}

    final int value;

    Sample(int value) { this.value = value; }

    static synchronized int locked(int[] array) { return array.length; }

    static void spin(int count) { while (count > 0) { if (count-- == 5) continue; } }

    static IntSupplier capturing(int value) { return () -> value; }

    static IntSupplier shared() { return () -> 1; }

    static String concat(char[] chars, byte small) { return "ab" + chars + "\1\2" + small + "!"; }

    static String fresh(String text) { return "" + text; }

    static long polymorphic(MethodHandle handle) throws Throwable {
        return (long) handle.invokeExact(1);
    }

    static int onType(Object object) {
        return switch (object) { case String text -> 1; case int[] array -> 2; default -> 3; };
    }

    static int onInteger(Integer number) {
        return switch (number) { case 7 -> 1; case Integer other -> 2; };
    }

    static int onEnum(Color color) {
        return switch (color) { case RED -> 1; case Color other -> 2; };
    }
}
