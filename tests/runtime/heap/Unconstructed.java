// An object is finalized only if Object's constructor has completed on it (JLS 12.6.1).
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListSet;

@SuppressWarnings({"deprecation", "removal"})
public class Unconstructed {
    static final Set<String> finalized = new ConcurrentSkipListSet<>();

    static class Noted implements Cloneable, Serializable {
        @Override protected void finalize() { finalized.add(getClass().getSimpleName()); }
    }

    static class Complete extends Noted {}

    static class Reflected extends Noted {}

    static class OnlyAllocated extends Noted {}

    static class Cloned extends Noted {
        Object copy() throws Exception { return clone(); }
    }

    static class ThrowsAfterSuper extends Noted {
        ThrowsAfterSuper() { fail(); }
    }

    static class ArgumentThrows extends Noted {
        ArgumentThrows(int value) {}
    }

    /** It has no finalizer, and cannot know that a subclass has. */
    static class Guarded {
        long field = -1;

        Guarded() { this(fail()); }

        Guarded(int checked) {}

        Guarded(String late) { fail(); }
    }

    static class StoppedByTheGuard extends Guarded {
        @Override protected void finalize() { finalized.add("StoppedByTheGuard"); }
    }

    static class PastTheGuard extends Guarded {
        PastTheGuard() { super("late"); }

        @Override protected void finalize() { finalized.add("PastTheGuard" + field); }
    }

    static int fail() { throw new IllegalArgumentException(); }

    static void make(Callable<Object> making) throws Exception {
        try {
            making.call();
        } catch (IllegalArgumentException expected) {
        }
    }

    static Object allocate(Class<?> type) throws Exception {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return field.getType().getMethod("allocateInstance", Class.class).invoke(field.get(null), type);
    }

    public static void main(String[] args) throws Exception {
        make(() -> new ArgumentThrows(fail()));
        make(() -> new StoppedByTheGuard());
        make(() -> allocate(OnlyAllocated.class));
        make(() -> ((Cloned) allocate(Cloned.class)).copy());
        make(() -> new PastTheGuard());
        make(() -> new ThrowsAfterSuper());
        make(() -> Reflected.class.getDeclaredConstructor().newInstance());
        make(() -> new Complete());
        for (int round = 0; round < 1000 && (round < 3 || finalized.size() < 5); round++) {
            System.gc();
            System.runFinalization();
        }
        System.out.println(new TreeSet<>(finalized));
    }
}
