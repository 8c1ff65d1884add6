/** Classes are initialised once, in order, exactly when first used, and stay failed. */
public class Initialization {
    static int shared;

    static int note(String event) {
        Probe.print(event);
        return ++shared;
    }

    static class Parent {
        static int inherited = note("Parent");

        static void inheritedMethod() {}
    }

    static class Child extends Parent {
        static final String CONSTANT = "constant";
        static int own = note("Child");
    }

    static class ByNew {
        static { note("ByNew"); }

        ByNew(int argument) {}
    }

    static class ByCall {
        static { note("ByCall"); }

        static void empty(int argument) {}
    }

    static class ByStore {
        static int value = note("ByStore");
    }

    static class ByUnusedLoad {
        static int value = note("ByUnusedLoad");
    }

    static class ByUnusedNew {
        static { note("ByUnusedNew"); }
    }

    static class InLoop {
        static int value = note("InLoop");
    }

    static class Meddling {
        static int value = shared = 100;
    }

    interface Constants {
        int VALUE = note("Constants");
    }

    static class Implementing implements Constants {
        static { note("Implementing"); }
    }

    static class Chicken {
        static int value = Egg.value + 1;
    }

    static class Egg {
        static int value = Chicken.value + 10;
    }

    static class Failing {
        static int value = 1;
        static {
            escaped = new Failing();
            use();
            if (note("Failing") > 0) {
                throw new IllegalStateException();
            }
        }

        static void method() {}

        int read() {
            return value;
        }
    }

    static class BelowFailing extends Failing {}

    static Failing escaped;

    /** This works while Failing's initialiser runs, and must not afterwards. */
    static void use() {
        Failing.method();
    }

    static int sum(int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) {
            note("round");
            sum += i > 0 ? InLoop.value : 0;
        }
        return sum;
    }

    public static void main(String[] args) {
        Object none = new Child[1];
        note(Child.CONSTANT + Child.class.getName() + (none instanceof Child) + (Child) null);
        Child.inheritedMethod();
        note("inherited " + Child.inherited);
        note("own " + Child.own);
        new ByNew(note("after the new"));
        ByCall.empty(note("before the call"));
        ByStore.value = note("before the store");
        note("stored " + ByStore.value);
        int unused = ByUnusedLoad.value;
        new ByUnusedNew();
        note("sums " + sum(0) + sum(1) + sum(3));
        shared = 1;
        int before = shared, meddled = Meddling.value, after = shared;
        note(before + " " + meddled + " " + after);
        new Implementing();
        note("interface " + Implementing.VALUE);
        note("cycle " + Chicken.value + " " + Egg.value);

        for (int round = 0; round < 2; round++) {
            Probe.attempt("new", () -> new Failing());
            Probe.attempt("call", () -> use());
            Probe.attempt("store", () -> Failing.value = 2);
            Probe.attempt("escaped instance", () -> escaped.read());
            Probe.attempt("subclass", () -> new BelowFailing());
        }
    }
}
