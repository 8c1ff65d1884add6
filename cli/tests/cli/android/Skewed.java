import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.Callable;

/** Calls into the classes beside it, which name classes and members that are not there. */
public class Skewed {
    private static int secret;

    public static void main(String[] args) throws Exception {
        call("Sealed", "run");
        call("Orphan", "run");
        for (String name : "run passNull passObject catchPassing storeObject callAbsentSuper callOwnAsSuper readPrivate".split(" ")) {
            call("Smuggler", name);
        }
        Class<?> smuggler = Class.forName("Smuggler");
        attempt("a field", () -> smuggler.getField("count").get(null));
        attempt("all methods", smuggler::getDeclaredMethods);
        attempt("all fields", smuggler::getFields);
    }

    static void call(String owner, String name) {
        attempt(owner + "." + name, () -> Class.forName(owner).getMethod(name).invoke(null));
    }

    static void attempt(String title, Callable<Object> action) {
        try {
            System.out.println(title + ": " + action.call());
        } catch (Throwable thrown) {
            Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            System.out.println(title + ": " + cause.getClass().getSimpleName());
        }
    }
}
