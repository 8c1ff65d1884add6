import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.Callable;

/** In DEX, a missing class throws only when it is reached, but a wrong one spoils the whole class. */
public class MissingClasses {
    public static void main(String[] args) throws Exception {
        attempt("a valid method of an invalid class", () -> Bad.twice(4));
        attempt("a class that lacks another", () -> Needy.read(false));
        attempt("its use", () -> Needy.read(true));
        // Needy's proof rests on there being no such class.
        byte[] late = Files.readAllBytes(Paths.get(System.getProperty("test.files"), "classes/Gone.class"));
        attempt("it arrives", () -> MethodHandles.lookup().defineClass(late));
    }

    static void attempt(String title, Callable<Object> action) throws Exception {
        try {
            System.out.println(title + ": " + action.call());
        } catch (LinkageError error) {
            System.out.println(title + ": " + error.getClass().getSimpleName());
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

class Needy {
    static int read(boolean isGone) {
        return (isGone ? new Gone() : new Base()).x;
    }
}
