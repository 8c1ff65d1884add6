import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Takes a folder, a count and some arguments. For each of the class files 0, 1, ... it prints
 * "invalid", or else "valid" and what T.f gives for each argument.
 */
public class Oracle extends ClassLoader {
    public static void main(String[] args) throws Exception {
        for (int index = 0; index < Integer.parseInt(args[1]); index++) {
            byte[] bytes = Files.readAllBytes(Path.of(args[0], "" + index));
            Method method;
            try {
                Oracle loader = new Oracle();
                loader.defineClass("T", bytes, 0, bytes.length);
                method = Class.forName("T", true, loader).getDeclaredMethods()[0];
            } catch (LinkageError error) {
                System.out.println("invalid");
                continue;
            }
            StringBuilder line = new StringBuilder("valid");
            for (int argument = 2; argument < args.length; argument++) {
                line.append(' ').append(call(method, Integer.parseInt(args[argument])));
            }
            System.out.println(line);
        }
    }

    static Object call(Method method, int argument) throws IllegalAccessException {
        try {
            Object result = method.invoke(null, argument);
            if (result instanceof Boolean truth) return truth ? 1 : 0;
            if (result instanceof Character unit) return (int) unit;
            return result;
        } catch (InvocationTargetException error) {
            return error.getCause().getClass().getName();
        }
    }
}
