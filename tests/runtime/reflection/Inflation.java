// jvm-only
// After some calls, reflection on JDK 17 generates a class for each method. That has an old class
// version, yet calls whatever the method is.
import java.lang.reflect.Method;
import java.util.List;

public class Inflation {
    interface Face {
        static String shared() { return "static"; }

        private static String hidden() { return "private static"; }

        default String open() { return "default"; }

        private String own() { return "private"; }
    }

    public static void main(String[] args) throws Exception {
        Face face = new Face() {};
        for (Method method : List.of(Face.class.getMethod("shared"), Face.class.getDeclaredMethod("hidden"),
                Face.class.getMethod("open"), Face.class.getDeclaredMethod("own"), List.class.getMethod("of"))) {
            Object last = null;
            for (int call = 0; call < 20; call++) last = method.invoke(face);
            System.out.println(method.getName() + ": " + last);
        }
    }
}
