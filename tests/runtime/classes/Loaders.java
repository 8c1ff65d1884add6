// jvm-only
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** User-defined loaders: delegation, namespaces, and the ways in which definition fails. */
public class Loaders {
    public static class Counter implements IntSupplier {
        static int count;
        public int getAsInt() {
            IntSupplier lambda = () -> ++count;
            return lambda.getAsInt();
        }
    }

    public static class User implements IntSupplier {
        public int getAsInt() { return new Counter().getAsInt(); }
    }

    static byte[] bytes(String name) {
        try (var in = Loaders.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Defines the classes that it is given, and leaves all others to its parent. */
    static class Own extends ClassLoader {
        static { registerAsParallelCapable(); }
        final List<String> names;
        final List<String> asked = new CopyOnWriteArrayList<>();

        Own(ClassLoader parent, String... names) {
            super("own", parent);
            this.names = List.of(names);
        }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("Loaders$")) asked.add(name);
            if (!names.contains(name)) return super.loadClass(name, resolve);
            synchronized (getClassLoadingLock(name)) {
                Class<?> known = findLoadedClass(name);
                return known != null ? known : define(name, bytes(name));
            }
        }

        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }
        Class<?> define(ByteBuffer bytes) { return defineClass(null, bytes, null); }
        Class<?> part(byte[] bytes, int offset, int length) { return defineClass(null, bytes, offset, length); }
        Class<?> known(String name) { return findLoadedClass(name); }
    }

    static Object make(ClassLoader loader, String name) throws Exception {
        return Class.forName(name, true, loader).getConstructor().newInstance();
    }

    static int next(ClassLoader loader, String name) throws Exception {
        return ((IntSupplier) make(loader, name)).getAsInt();
    }

    static void show(Callable<?> action) {
        String text;
        try {
            text = String.valueOf(action.call());
        } catch (Throwable t) {
            text = t + (t.getCause() == null ? "" : " <- " + t.getCause());
        }
        System.out.println(text.replaceAll("@[0-9a-f]+", "@"));
    }

    public static void main(String[] args) throws Exception {
        String counter = "Loaders$Counter", user = "Loaders$User";
        ClassLoader app = Loaders.class.getClassLoader();
        Own a = new Own(app, counter), b = new Own(app, counter), child = new Own(a, user);
        show(() -> List.of(next(a, counter), next(a, counter), next(b, counter), next(app, counter)));
        show(() -> List.of(next(child, user), next(child, user), next(app, user), child.asked));
        show(() -> child.known(counter) == a.known(counter));
        show(() -> (Counter) make(a, counter));
        show(() -> Class.forName("[[L" + counter + ";", false, child).getClassLoader() == a);
        show(() -> a.known(counter).getModule() == a.getUnnamedModule());

        URL[] path = { Loaders.class.getProtectionDomain().getCodeSource().getLocation() };
        for (int i = 0; i < 2; i++) show(() -> next(new URLClassLoader(path, null), user));

        byte[] good = bytes(counter), future = good.clone(), foreign = good.clone();
        future[7] = 99;
        foreign[0] = 0;
        show(() -> a.define(counter, good));
        show(() -> child.define(counter, good));
        show(() -> new Own(app).define("Other", good));
        show(() -> new Own(app).define("java.lang.Other", good));
        show(() -> new Own(app).define(counter, future));
        show(() -> new Own(app).define(null, foreign));
        show(() -> new Own(app).define(counter, Arrays.copyOf(good, 5)));
        try {
            new Own(app).define(counter, Arrays.copyOf(good, 90));
        } catch (ClassFormatError e) {
            show(e::getClass);
        }
        show(() -> new Own(app).part(good, 1, good.length));
        show(() -> new Own(app).part(good, 0, -1));
        show(() -> new Own(app).define(ByteBuffer.allocateDirect(good.length).put(good).flip()));
        show(() -> ((IntSupplier) new Own(null).define(user, bytes(user)).getConstructor().newInstance()).getAsInt());

        for (String name : List.of("no.Such", "java.lang.NoSuch", "java/lang/String", "[Lno.Such;", "[V", "[", "", "int", "java.sql.Date")) {
            show(() -> Class.forName(name, false, null));
        }
        show(() -> Class.forName("java.sql.Date").getClassLoader().getName());
        show(() -> Class.forName("java.util.logging.Level", false, null).getModule());
        show(() -> Class.forName("Wanted", false, new ClassLoader() {
            @Override public Class<?> loadClass(String name) {
                System.out.println("locked: " + Thread.holdsLock(this));
                return String.class;
            }
        }));

        Own shared = new Own(app, counter, user);
        ExecutorService pool = Executors.newFixedThreadPool(4);
        Set<Class<?>> found = new HashSet<>();
        Callable<Class<?>> load = () -> make(shared, user).getClass();
        for (var result : pool.invokeAll(Collections.nCopies(8, load))) found.add(result.get());
        pool.shutdown();
        show(found::size);
    }
}
