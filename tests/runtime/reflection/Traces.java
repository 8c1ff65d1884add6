import java.lang.reflect.*;
import java.util.*;

/** Stack traces: their lines, and the frames that they leave out. */
public class Traces {
    static class Custom extends RuntimeException {
        Custom() { this("custom"); }
        Custom(String message) { super(message); }
        @Override public Throwable fillInStackTrace() { return super.fillInStackTrace(); }
    }
    static class Silent extends Exception { Silent() { super("silent", null, false, false); } }
    static class Maker { Maker() { throw new Custom(); } }
    static class Unready { static int value = 1 / Integer.parseInt("0"); }

    static Throwable deep(int depth) { return depth == 0 ? new Throwable() : deep(depth - 1); }
    static void endless() { endless(); }
    public static void reflected() { throw new IllegalStateException("reflected"); }

    static void show(Runnable action) {
        try {
            action.run();
        } catch (Throwable e) {
            e.printStackTrace(System.out);
        }
    }

    public static void main(String[] args) throws Exception {
        show(Maker::new);
        show(() -> System.out.println(Unready.value));
        show(() -> Arrays.asList(1, 2).forEach(item -> System.out.println(
            args[item]
                .length())));
        show(() -> System.arraycopy(args, 0, args, 0, 1));
        show(() -> System.out.println((Integer) (Object) new int[0]));
        show(() -> Optional.empty().get());
        try {
            Traces.class.getMethod("reflected").invoke(null);
        } catch (InvocationTargetException e) {
            e.printStackTrace(System.out);
        }
        new Silent().printStackTrace(System.out);
        Throwable moved = deep(2000);
        System.out.println(moved.getStackTrace().length);
        moved.fillInStackTrace().printStackTrace(System.out);
        try {
            endless();
        } catch (StackOverflowError e) {
            System.out.println(e.getStackTrace().length + " " + e.getStackTrace()[5]);
        }
        System.out.println(Arrays.toString(Thread.currentThread().getStackTrace()));
    }
}
