import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Lambdas and method references, with captures and the conversions that their classes make. */
public class Lambdas {
    interface Marker {}

    final String name;

    Lambdas(String name) {
        this.name = name;
    }

    Supplier<String> capturing(byte b, long j, double d, Object l, char c, float f, boolean z) {
        return () -> name + b + j + Probe.bits(d) + l + c + Probe.bits(f) + z;
    }

    static long twice(long x) {
        return 2 * x;
    }

    static Runnable stateless() {
        return () -> Probe.print("stateless");
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        Function<String, Lambdas> constructor = Lambdas::new;
        Supplier<String> captured = constructor.apply("n").capturing((byte) -1, 1L << 40, 0.5, "l", 'c', 2, true);
        Probe.print("captured", captured.get());
        stateless().run();

        List<LongUnaryOperator> steps = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            int[] cell = {i};
            steps.add(x -> x * 3 + cell[0]++);
        }
        LongUnaryOperator all = Lambdas::twice;
        for (LongUnaryOperator step : steps) {
            all = all.andThen(step);
        }
        Probe.print(all.applyAsLong(1) + " " + all.applyAsLong(1));

        Function<Integer, Long> boxing = Lambdas::twice;
        ToDoubleFunction<CharSequence> widening = CharSequence::length;
        BiFunction<String, Integer, Character> unbound = String::charAt;
        IntFunction<long[]> arrays = long[]::new;
        Function<String, String> bound = "bound "::concat;
        Probe.print(boxing.apply(500) + " " + Probe.bits(widening.applyAsDouble("four")) + unbound.apply("abc", 1));
        Probe.print(bound.apply("receiver"), arrays.apply(3).length);

        Runnable marked = (Runnable & Marker) () -> {};
        Probe.print((marked instanceof Marker) + " " + (stateless() instanceof Marker));
        Probe.attempt("wrong argument", () -> ((Function) boxing).apply("text"));
        Probe.attempt("null to unbox", () -> boxing.apply(null));
        Probe.attempt("null receiver", () -> unbound.apply(null, 0));
    }
}
