import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Recurses through the runtime, and does things for the first time with the last of the stack. */
public class AtTheBrink {
    static Method method;
    static MethodHandle handle;
    static byte[] classFile;
    static int count;

    public static void reflect() throws Exception {
        method.invoke(null);
    }

    static void invoke() throws Throwable {
        handle.invokeExact();
    }

    static class Asking extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return Class.forName("Absent" + ++count, false, this);
        }
    }

    /** Each copy initialises the next. */
    public static class Endless {
        static {
            ((Runnable) Endless.class.getClassLoader()).run();
        }
    }

    static class Copying extends ClassLoader implements Runnable {
        Class<?> define() {
            return defineClass(null, classFile, 0, classFile.length);
        }

        @Override
        public void run() {
            try {
                Copying loader = new Copying();
                Class.forName(loader.define().getName(), true, loader);
            } catch (ClassNotFoundException e) {
                throw new AssertionError(e);
            }
        }
    }

    interface Action {
        void run() throws Throwable;
    }

    static void report(String name, Action action) {
        try {
            action.run();
            System.out.println(name + " returns");
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) thrown = thrown.getCause();
            System.out.println(name + " throws " + thrown.getClass().getName());
        }
    }

    /** Tries the work in the deepest frame, and then in each frame above until it succeeds. */
    static void withLeastStack(Callable<?> work) throws Exception {
        try {
            withLeastStack(work);
        } catch (StackOverflowError e) {
            work.call();
        }
    }

    public static void main(String[] args) throws Throwable {
        method = AtTheBrink.class.getMethod("reflect");
        handle = MethodHandles.lookup().findStatic(AtTheBrink.class, "invoke", MethodType.methodType(void.class));
        try (InputStream in = AtTheBrink.class.getResourceAsStream("AtTheBrink$Endless.class")) {
            classFile = in.readAllBytes();
        }
        report("a method handle", AtTheBrink::invoke);
        report("a loader", () -> Class.forName("Absent", false, new Asking()));
        report("an initialiser", new Copying()::run);
        report("reflection", AtTheBrink::reflect);

        int[] lengths = new int[255];
        Arrays.fill(lengths, 1);
        report("the deepest array", () -> withLeastStack(() -> Array.newInstance(Asking.class, lengths).getClass()));
        report("a definition", () -> withLeastStack(() -> new Copying().define().getDeclaredMethods()));
        report("a collection", () -> withLeastStack(() -> {
            System.gc();
            return null;
        }));
    }
}
