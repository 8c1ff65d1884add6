import java.lang.reflect.Field;

/** A program's way out. The testbed has its own print, collect and position. */
public final class Probe {
    public interface Action {
        void run() throws Throwable;
    }

    /** In the testbed, this moves every object too. */
    public static void print(String line) {
        System.out.println(line);
    }

    /** In the testbed, this moves every object and checks the write barrier. */
    public static void collect() {}

    /** The bytecode offset, so many frames out, at which an instruction other than athrow threw. */
    public static int position(Throwable thrown, int frame) throws ReflectiveOperationException {
        // HotSpot shows offsets only here, in the upper half of a word for each frame.
        Field backtrace = Throwable.class.getDeclaredField("backtrace");
        backtrace.setAccessible(true);
        return ((int[]) ((Object[]) backtrace.get(thrown))[1])[frame] >>> 16;
    }

    public static void print(String label, long value) {
        print(label + " " + value);
    }

    public static void print(String label, Object value) {
        print(label + " " + value);
    }

    /** Prints how the action ends. */
    public static void attempt(String label, Action action) {
        try {
            action.run();
            print(label, "returns");
        } catch (Throwable thrown) {
            print(label, thrown.getClass().getName());
        }
    }

    /** Floats are printed as bits, since their decimal form needs thread locals. */
    public static int bits(float value) {
        return Float.floatToIntBits(value);
    }

    public static long bits(double value) {
        return Double.doubleToLongBits(value);
    }
}
