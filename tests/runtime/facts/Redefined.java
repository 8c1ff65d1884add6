// jvm-only
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * The program defines other versions of its own classes, under frames whose stored code was bound to
 * the first ones. Those with a loop are optimised by default, and the others have baseline code.
 */
public class Redefined {
    static long define(String... names) throws Exception {
        for (String name : names) {
            Path file = Path.of(System.getProperty("test.files"), "other", name + ".class");
            MethodHandles.lookup().defineClass(Files.readAllBytes(file));
        }
        return 1L << 40;
    }

    static String innermost(Object lock) throws Exception {
        synchronized (lock) {
            long defined = 7 + define("Greeter", "Box", "Base", "Gone");
            Box box = new Box();
            box.count += 2;
            return defined + " " + Greeter.greet() + " " + box.count + " " + box.name + " " + box.describe();
        }
    }

    static String looping(int turns, double share) throws Exception {
        StringBuilder all = new StringBuilder();
        for (int turn = 0; turn < turns; turn++) {
            if (turn == 1) all.append(innermost(all));
            if (turn >= 1) all.append(' ').append(new Box().count * share).append(Greeter.greet());
        }
        return all.toString();
    }

    static void failing() throws Exception {
        System.out.println(looping(3, 0.5));
        throw new IllegalStateException("thrown");
    }

    static String catching(float kept) throws Exception {
        int[] cells = new int[3];
        try {
            failing();
            return "returned";
        } catch (IllegalStateException e) {
            return e.getMessage() + " " + kept + " " + cells.length + " " + new Box().name;
        }
    }

    static int sum(Box box, int turns) {
        int sum = 0;
        for (int turn = 0; turn < turns; turn++) sum += box.count + box.twice();
        return sum;
    }

    static String missing(int kept) {
        try {
            return "found " + new Gone().field;
        } catch (NoSuchFieldError e) {
            try {
                return "called " + Gone.method();
            } catch (IncompatibleClassChangeError again) {
                return kept + " " + e.getClass() + " " + again.getClass();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        String before = "kept " + args.length;
        System.out.println(before + " " + 2.5f + " " + catching(1.5f) + " " + Box.made);
        Heir heir = new Heir();
        Supplier<String> lambda = heir::describe;
        System.out.println(heir.own + " " + heir.inherited + " " + lambda.get() + " " + Heir.shared());
        System.out.println(sum(new Box(), 5) + " " + missing(9) + " " + Thread.holdsLock(before));
    }
}

class Greeter {
    static String greet() { return "first"; }
}

class Box {
    static int made;
    int count = 1;
    String name = "first box";

    String describe() { return "the first"; }

    final int twice() { return 2 * count; }
}

class Base {
    int inherited = 1;

    static String shared() { return "first base"; }

    String describe() { return "base " + inherited; }
}

/** Its own bytes stay the same. */
class Heir extends Base {
    int own = 5;

    @Override
    String describe() { return "heir " + own + " of " + super.describe(); }
}

class Gone {
    int field;

    static int method() { return 1; }
}
