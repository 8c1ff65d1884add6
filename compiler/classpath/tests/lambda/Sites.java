import java.io.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.*;

/** Prints what each sort of lambda does. */
@SuppressWarnings({"rawtypes", "unchecked"})
public class Sites implements Serializable {
    private static final long serialVersionUID = 1;

    interface Marker {}
    interface Wide { Object of(String text); }
    interface Narrow { String of(String text); }
    interface Bridged extends Wide, Narrow {}
    interface Small { double of(byte b, short s, char c, int i, long l, float f); }
    interface Boxes { long of(Byte b, Character c, Integer i, Boolean z); }
    interface Letter { char of(); }

    interface Named {
        private String secret() { return "secret " + name(); }
        String name();
        default Supplier<String> reveal() { return () -> secret(); }
        default Supplier<String> refer() { return this::secret; }
        static Supplier<String> fixed() { return () -> "fixed"; }
    }

    static class Base {
        private String own() { return "base's own"; }
        String open() { return "base"; }
        Supplier<String> toOwn() { return this::own; }
        Supplier<String> toOpen() { return this::open; }
    }

    static class Derived extends Base {
        String own() { return "must not be selected"; }
        @Override String open() { return "derived"; }
        Supplier<String> toSuper() { return super::open; }
    }

    private final long value;

    private Sites(long value) { this.value = value; }

    LongSupplier getter() { return (LongSupplier & Serializable) () -> value; }

    static float widened(short b, long s, float c, double i, float l, double f) { return (float) (b + s + c + i + l + f); }
    static int unboxed(double b, long c, float i, boolean z) { return (int) (b + c + i) + (z ? 1000 : 0); }
    static String describe(Object any) { return any.getClass().getSimpleName() + " " + any; }
    static <T> T chosen() { return (T) Character.valueOf('x'); }
    static Runnable constant() { return () -> {}; }

    static <T> T copied(T lambda) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(lambda);
        System.out.println(Arrays.hashCode(bytes.toByteArray()));
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void show(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Exception thrown) {
            System.out.println(thrown.getClass());
        }
    }

    public static void main(String[] args) {
        boolean z = true; byte b = -1; char c = 'c'; short s = -2; int i = 3; long l = 1L << 40;
        float f = 0.5f; double d = 0.25; int[] array = {7};
        show(() -> Arrays.asList(z, b, c, s, i, l, f, d, array[0]));
        show(() -> constant() == constant());

        show(() -> ((Function<String, Integer>) String::length).apply("four"));
        show(() -> ((ToLongFunction<List<?>>) List::size).applyAsLong(Arrays.asList(1, 2)));
        show(() -> ((Supplier<String>) "bound"::toUpperCase).get());
        show(() -> ((Supplier<Comparator<String>>) Comparator::naturalOrder).get().compare("a", "b"));
        show(() -> ((IntFunction<Sites>) Sites::new).apply(5).value);
        show(() -> ((IntFunction<int[]>) int[]::new).apply(5).length);
        show(() -> { ((LongConsumer) Long::reverse).accept(1); ((Runnable) Object::new).run(); return "dropped"; });
        show(() -> new Derived().toOwn().get());
        show(() -> new Derived().toOpen().get());
        show(() -> new Derived().toSuper().get());
        show(() -> ((Named) () -> "name").reveal().get() + ((Named) () -> "other").refer().get());
        show(() -> Named.fixed().get());

        show(() -> ((Small) Sites::widened).of(b, s, c, i, 9, f));
        show(() -> ((Boxes) Sites::unboxed).of(b, c, i, z));
        show(() -> ((Boxes) Sites::unboxed).of(b, null, i, z));
        show(() -> ((DoubleFunction<String>) Sites::describe).apply(d));
        show(() -> describe(((Function<Integer, Object>) Long::reverse).apply(i)));
        show(() -> ((ToDoubleFunction<String>) Integer::valueOf).applyAsDouble("12"));
        show(() -> ((ToIntFunction<List<Integer>>) Collections::max).applyAsInt(Arrays.asList(4, 8)));
        show(() -> ((Letter) Sites::<Character>chosen).of());
        show(() -> ((IntSupplier) Sites::<Integer>chosen).getAsInt());
        show(() -> ((Function) (Function<String, String>) Sites::describe).apply(i));
        show(() -> ((Function<String, Integer>) String::length).apply(null));

        show(() -> { Object marked = (Runnable & Marker) () -> {}; return marked instanceof Marker; });
        show(() -> { Bridged both = text -> text + i; return ((Wide) both).of("w") + ((Narrow) both).of("n"); });
        show(() -> copied((Supplier<String> & Serializable) () -> "" + z + c + l + d + array[0]).get());
        show(() -> copied((Function<String, String> & Marker & Serializable) Sites::describe).apply("abc"));
        show(() -> copied(new Sites(l).getter()).getAsLong());
        show(() -> copied((LongFunction<Sites> & Serializable) Sites::new).apply(l).value);
        show(() -> copied((BiPredicate<Marker, Object> & Serializable) Marker::equals).test(new Marker() {}, i));
        show(() -> copied(constant()));
    }
}
