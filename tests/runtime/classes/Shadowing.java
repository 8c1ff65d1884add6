import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Supplier;
import org.w3c.dom.DOMException;

/** Code that was compiled for the class path runs only where its classes are the ones compiled. */
public class Shadowing {
    /** Its code has Shape's layout and methods compiled in. */
    public static class User implements Supplier<String> {
        static int uses;

        @Override
        public String get() {
            Shape shape = new Shape();
            return "use " + ++uses + ": " + shape.name() + " with " + shape.sides + " sides";
        }
    }

    public static class Shape {
        public int sides = 3;

        public String name() {
            return "triangle";
        }
    }

    static URLClassLoader loader(String part, ClassLoader parent) throws Exception {
        URL url = new File(System.getProperty("test.files"), part).toURI().toURL();
        return new URLClassLoader(new URL[] {url}, parent);
    }

    static Object use(ClassLoader loader) throws Exception {
        return ((Supplier<?>) loader.loadClass("Shadowing$User").getConstructor().newInstance()).get();
    }

    public static void main(String[] args) throws Exception {
        ClassLoader first = loader("classes", null);
        ClassLoader second = loader("classes", null);
        ClassLoader shadowed = loader("classes", loader("parent.jar", null));
        for (int round = 0; round < 2; round++) {
            System.out.println(new User().get());
            System.out.println(use(first) + ", " + use(first) + ", " + use(second));
            System.out.println(use(shadowed));
        }

        // The class path has a class of this name too, which the JDK's hides.
        DOMException exception = new DOMException((short) 7, "the JDK's");
        System.out.println(exception.code + " " + exception.getMessage());
    }
}
