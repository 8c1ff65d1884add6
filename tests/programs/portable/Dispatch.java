/** Virtual, interface, default, super, private and final calls. */
public class Dispatch {
    interface Named {
        String name();

        default String greeting() {
            return "hello " + name();
        }

        static String of(Named named) {
            return "<" + named.greeting() + ">";
        }
    }

    interface Loud extends Named {
        @Override
        default String greeting() {
            return Named.super.greeting() + "!";
        }
    }

    /** It shares a method with Named, but has a key of its own in the dispatch cache. */
    interface Labelled {
        String name();
    }

    abstract static class Base implements Named {
        final String early = describe();

        String describe() {
            return "base" + secret();
        }

        private String secret() {
            return "1";
        }

        final String fixed() {
            return name();
        }

        Object covariant() {
            return "object";
        }
    }

    static class Middle extends Base implements Labelled {
        @Override
        public String name() {
            return "middle";
        }

        String secret() {
            return "2";
        }
    }

    static class Lower extends Middle implements Loud {
        String late = "set";

        @Override
        String describe() {
            return "lower " + late + super.describe() + secret();
        }

        @Override
        String covariant() {
            return "string";
        }
    }

    static final class Lowest extends Lower implements Comparable<Lowest> {
        @Override
        public String name() {
            return "below " + super.name();
        }

        @Override
        public String greeting() {
            return super.greeting() + "?";
        }

        @Override
        public int compareTo(Lowest other) {
            return 3;
        }

        @Override
        public String toString() {
            return "lowest";
        }
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) {
        // The second round finds the slots and caches filled.
        for (int round = 0; round < 2; round++) {
            for (Base base : new Base[] {new Middle(), new Lower(), new Lowest()}) {
                Probe.print(base.early + base.describe() + base.secret() + base.fixed() + base.covariant());
                Probe.print(base.name() + base.greeting() + Named.of(base) + ((Labelled) base).name());
            }
            Lowest lowest = new Lowest();
            Named named = lowest;
            Probe.print(named.toString() + named.equals(lowest) + lowest.greeting() + Named.of(() -> "lambda"));
            Comparable<Object> raw = (Comparable<Object>) (Object) lowest;
            Probe.print("bridge", raw.compareTo(lowest));
            Probe.attempt("bridge", () -> raw.compareTo("text"));

            Lowest none = round < 5 ? null : lowest;
            Probe.attempt("virtual", () -> ((Base) none).describe());
            Probe.attempt("interface", () -> ((Named) none).greeting());
            Probe.attempt("final", () -> none.compareTo(lowest));
        }
    }
}
