import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/** When a class is verified, which classes that loads, and what is thrown. */
public class Verification {
    public static void main(String[] args) {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        attempt("a literal", () -> Bad.class);
        attempt("an array", () -> new Bad[1].length);
        attempt("a valid method of an invalid class", () -> Bad.twice(4));
        attempt("again", () -> Bad.twice(5));
        attempt("an initialiser", () -> Noisy.count);
        attempt("a subclass", () -> Heir.three());
        attempt("an implementation", () -> new Implementer().getClass());
        attempt("a lambda", () -> (BadDefault) () -> {});
        attempt("reflection", () -> Bad.class.getDeclaredFields().length);
        attempt("a hidden class", () -> lookup.defineHiddenClass(read("app/Bad"), false));
        attempt("a hidden class for its namesake", () -> lookup.defineHiddenClass(read("app/Selfish"), false));
        attempt("the namesake", () -> Selfish.make().getClass());
        attempt("another loader", () -> Class.forName("Bad", true, new Telling()));
        attempt("only what is needed", () -> Class.forName("Optional", true, new Telling()));

        attempt("an optional class", () -> Optional.one());
        attempt("its use", () -> Optional.make() != null);
        attempt("a needed class", () -> Needy.twice(4));
        attempt("it arrives", () -> lookup.defineClass(read("classes/Gone")));
        attempt("linking is tried again", () -> Needy.twice(4));
        attempt("resolution is not", () -> Optional.make() != null);
    }

    static void attempt(String title, Callable<Object> action) {
        try {
            System.out.println(title + ": " + action.call());
        } catch (Exception | LinkageError failure) {
            // The JDK wraps what linking a lambda's class throws.
            Throwable cause = failure.getCause() instanceof VerifyError inner ? inner : failure;
            System.out.println(title + ": " + cause.getClass());
        } catch (InternalError failure) {
            System.out.println(title + ": " + failure.getCause().getClass());
        }
    }

    static byte[] read(String name) throws java.io.IOException {
        return Files.readAllBytes(Path.of(System.getProperty("test.files"), name + ".class"));
    }

    static class Telling extends ClassLoader {
        Telling() {
            super(null);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            System.out.println("  loads " + name);
            try (var in = Verification.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException failure) {
                throw new ClassNotFoundException(name, failure);
            }
        }
    }
}

class Bad {
    static int twice(int x) {
        return 2 * x;
    }

    static Base up(Sub sub) {
        return sub;
    }
}

class Noisy {
    static int count = System.out.printf("initialised%n").hashCode();

    static int read(Sub sub) {
        return ((Base) sub).x;
    }
}

class Heir extends Bad {
    static int three() {
        return 3;
    }
}

interface BadDefault {
    void run();

    static Base up(Sub sub) {
        return sub;
    }
}

class Implementer implements BadDefault {
    public void run() {}
}

class Selfish {
    static Selfish make() {
        return new Selfish();
    }
}

class Optional {
    static int one() {
        return 1;
    }

    static Object make() {
        return new Gone();
    }

    static Runnable pass(Gone gone) {
        return (Runnable) gone;
    }
}

class Needy {
    static int twice(int x) {
        return 2 * x;
    }

    static Base up(Gone gone) {
        return gone;
    }
}
