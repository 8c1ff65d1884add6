// A subclass can be initialised while the initialiser of its superclass runs on, or after that has
// failed. Code that is reached through the subclass must then still wait, or throw (JVMS 5.5).
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

public class InitializationRaces {
    static final Map<String, FutureTask<Object>> tasks = new LinkedHashMap<>();
    static volatile Base escaped;
    static volatile Broken survivor;

    static class Base {
        static final int[] table = new int[6];
        static int late;

        static {
            escaped = new Sub();
            // These fill whatever a class's code keeps about it, before any other thread comes.
            new Leaf();
            Sub.callsBase();
            Sub.readsBase();
            Sub.makesBase();
            race();
            Arrays.fill(table, 7);
            late = 42;
        }

        final int seen;

        Base() {
            seen = late;
        }

        /** Its loop keeps it from being inlined. */
        Base(int rounds) {
            int sum = 0;
            for (int i = 0; i < rounds; i++) sum += table[i];
            seen = sum;
        }

        Base(String calls) {
            seen = sum();
        }

        Base(boolean reads) {
            seen = reads ? late : -1;
        }

        static int sum() {
            int sum = 0;
            for (int item : table) sum += item;
            return sum;
        }

        int sumThroughInstance() {
            return sum();
        }
    }

    static class Sub extends Base {
        Sub() {}

        Sub(int rounds) { super(rounds); }

        Sub(String calls) { super(calls); }

        Sub(boolean reads) { super(reads); }

        static int callsBase() { return Base.sum(); }

        static int readsBase() { return late; }

        static int makesBase() { return new Base(false).seen + late; }
    }

    static final class Leaf extends Base {
        final int own;

        Leaf() {
            super(false);
            own = late;
        }
    }

    static class Broken {
        static int value = 1;

        static {
            survivor = new Orphan(true);
            Orphan.callsBroken();
            if (value == 1) throw new IllegalStateException();
        }

        Broken(boolean reads) {
            if (reads) value++;
            if (reads) value--;
        }

        static int get() { return value; }

        int getThroughInstance() { return value; }
    }

    static class Orphan extends Broken {
        Orphan(boolean reads) { super(reads); }

        static int callsBroken() { return get(); }

        static int readsBroken() { return value; }
    }

    /** Gives the other threads time to get as far as they can. */
    static void race() {
        for (FutureTask<Object> task : tasks.values()) new Thread(task).start();
        try {
            Thread.sleep(100);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void add(String name, Callable<Object> work) {
        tasks.put(name, new FutureTask<>(work));
    }

    static void show(String name, Callable<Object> work) throws Exception {
        try {
            System.out.println(name + ": " + work.call());
        } catch (LinkageError e) {
            System.out.println(name + ": " + e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        add("a small constructor", () -> new Sub().seen);
        add("a constructor with a loop", () -> new Sub(6).seen);
        add("a constructor that calls", () -> new Sub("").seen);
        add("a final subclass's constructor", () -> new Leaf().own);
        add("a static call", () -> Sub.callsBase());
        add("a static field", () -> Sub.readsBase());
        add("an allocation", () -> Sub.makesBase());
        add("an instance method", () -> escaped.sumThroughInstance());
        Base.sum();
        for (Map.Entry<String, FutureTask<Object>> task : tasks.entrySet()) show(task.getKey(), task.getValue()::get);

        show("the failure", () -> Broken.get());
        show("a constructor that reads", () -> new Orphan(true) != null);
        show("a constructor that does not", () -> new Orphan(false) != null);
        show("a static call", () -> Orphan.callsBroken());
        show("a static field", () -> Orphan.readsBroken());
        show("an instance method", () -> survivor.getThroughInstance());
    }
}
