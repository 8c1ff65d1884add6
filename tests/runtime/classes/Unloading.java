// jvm-only
// args: -XX:ParallelGCThreads=3
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.function.*;

/** What keeps a class loaded, and that the rest of a program is unharmed when one is unloaded. */
public class Unloading {
    public interface Marker {}

    public static class Base {
        public int number() { return 1; }
    }

    public static class Plugin extends Base implements Supplier<Object>, Marker {
        static final VarHandle COUNT;
        static final Object SELF = new Plugin();
        static int calls;
        volatile int count;

        static {
            try {
                COUNT = MethodHandles.lookup().findVarHandle(Plugin.class, "count", int.class);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        public int number() { return 2 + (int) COUNT.getAndAdd(this, 0); }
        public Object get() { return new Throwable("call " + ++calls); }
        public static Object lambda() { return (IntSupplier) () -> calls; }
        public static Object frame() { return StackWalker.getInstance().walk(it -> it.findFirst().get()); }

        public static void await(CountDownLatch started, CountDownLatch released) throws Exception {
            started.countDown();
            released.await();
            calls++;
        }
    }

    /** It takes the place that a `Plugin` has left, and must not get its answers. */
    public static class Other extends Base {
        public int number() { return 3; }
    }

    public static class Child extends Plugin {}

    /** Asks about a class of its own loader, and so leaves an answer with the object's class. */
    public static class Asker implements Predicate<Object>, Supplier<Object> {
        public boolean test(Object object) { return object instanceof Own; }
        public Object get() { return new Own() {}; }
    }

    public interface Own {}

    public static class Left {
        public static void take(Own own) { Right.take(own); }
    }

    public static class Right {
        public static void take(Own own) {}
    }

    /** Has its own `Own`, which the loaders of those two must then agree with. */
    public static class Middle implements Runnable {
        public void run() {
            Own.class.getName();
            Right.take(null);
            Left.take(null);
        }
    }

    public static class Hidden implements Supplier<Object> {
        public Object get() { return "hidden"; }
    }

    /** Defines the classes whose names start with one of its prefixes. */
    static class Loader extends ClassLoader {
        final List<String> prefixes;
        ClassLoader delegate = Unloading.class.getClassLoader();

        Loader(String... prefixes) { this.prefixes = List.of(prefixes); }

        protected Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
            if (prefixes.stream().noneMatch(it -> name.startsWith("Unloading$" + it))) return delegate.loadClass(name);
            Class<?> known = findLoadedClass(name);
            return known != null ? known : defineClass(name, bytes(name), 0, bytes(name).length);
        }
    }

    interface Use { Object of(Class<?> type) throws Throwable; }

    static final Map<String, byte[]> FILES = new HashMap<>();
    static volatile Object held;

    static byte[] bytes(String name) {
        return FILES.computeIfAbsent(name, it -> {
            try (var file = Unloading.class.getResourceAsStream(it + ".class")) {
                return file.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    static Class<?> load(String name, String... others) throws Exception {
        String[] prefixes = Arrays.copyOf(others, others.length + 1);
        prefixes[others.length] = name;
        return Class.forName("Unloading$" + name, true, new Loader(prefixes));
    }

    @SuppressWarnings("unchecked")
    static <T> T make(Class<?> type) throws Exception {
        return (T) type.getConstructor().newInstance();
    }

    static boolean isGone(Reference<?> reference) {
        System.gc();
        return reference.refersTo(null);
    }

    /** HotSpot keeps a class while one of its methods waits for the compiler. */
    static boolean goes(Reference<?> reference) throws InterruptedException {
        for (int tries = 0; tries < 200 && !isGone(reference); tries++) Thread.sleep(50);
        return reference.refersTo(null);
    }

    static Reference<?> hold(Use use) throws Throwable {
        Class<?> type = load("Plugin");
        held = use.of(type);
        return new PhantomReference<>(type.getClassLoader(), null);
    }

    static void check(String what, Use use, Function<Object, Object> describe) throws Throwable {
        Reference<?> loader = hold(use);
        System.out.print(what + ": gone while held " + isGone(loader) + ", " + describe(describe));
        held = null;
        System.out.println(", gone afterwards " + goes(loader));
    }

    static Object describe(Function<Object, Object> describe) {
        return describe.apply(held);
    }

    static void holders() throws Throwable {
        check("a name", Class::getName, it -> it);
        check("the class", it -> it, it -> it);
        check("an instance", Unloading::make, it -> ((Base) it).number());
        check("an array", it -> Array.newInstance(it, 0, 0), it -> it.getClass().getName());
        check("a lambda", it -> it.getMethod("lambda").invoke(null), it -> ((IntSupplier) it).getAsInt());
        check("a throwable", it -> Unloading.<Supplier<?>>make(it).get(), it -> ((Throwable) it).getStackTrace()[0]);
        check("a frame", it -> it.getMethod("frame").invoke(null), it -> ((StackWalker.StackFrame) it).getMethodName());
        check("a handle", it -> MethodHandles.lookup().unreflect(it.getMethod("lambda")), it -> it);
        check("a subclass", it -> {
            Loader loader = new Loader("Child");
            loader.delegate = it.getClassLoader();
            Class<?> child = Class.forName("Unloading$Child", true, loader);
            loader.delegate = null;
            return child;
        }, it -> ((Class<?>) it).getSuperclass());
        check("a proxy", it -> Proxy.newProxyInstance(it.getClassLoader(), new Class<?>[] {Marker.class}, (a, b, c) -> "proxy"), it -> it.toString());
    }

    static Reference<?> start(CountDownLatch started, CountDownLatch released, Thread[] thread) throws Exception {
        Class<?> type = load("Plugin");
        held = type.getMethod("await", CountDownLatch.class, CountDownLatch.class);
        thread[0] = new Thread(() -> {
            try {
                take().invoke(null, started, released);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        });
        thread[0].start();
        return new WeakReference<>(type);
    }

    static java.lang.reflect.Method take() {
        try {
            return (java.lang.reflect.Method) held;
        } finally {
            held = null;
        }
    }

    static void running() throws Exception {
        CountDownLatch started = new CountDownLatch(1), released = new CountDownLatch(1);
        Thread[] thread = new Thread[1];
        Reference<?> type = start(started, released, thread);
        started.await();
        System.out.print("a running method: gone " + isGone(type));
        released.countDown();
        thread[0].join();
        System.out.println(", gone afterwards " + goes(type));
    }

    static Reference<?> hidden(ClassOption... options) throws Exception {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes("Unloading$Hidden"), true, options).lookupClass();
        held = make(type);
        return new WeakReference<>(type);
    }

    static void hiddenClasses() throws Exception {
        for (ClassOption[] options : new ClassOption[][] {{}, {ClassOption.NESTMATE}, {ClassOption.STRONG}}) {
            Reference<?> type = hidden(options);
            System.out.print("hidden " + List.of(options) + ": gone while held " + isGone(type) + ", " + describe(it -> ((Supplier<?>) it).get()));
            held = null;
            System.out.println(", gone afterwards " + isGone(type));
        }
    }

    /** Its call, its test and its code outlive the classes that they meet. */
    static int ask(Base base) {
        return base.number() + (base instanceof Marker ? 10 : 0);
    }

    static Reference<?> runHot(String name) throws Exception {
        Base base = make(load(name));
        Predicate<Object> asker = make(load("Asker", "Own"));
        Object own = ((Supplier<?>) asker).get();
        int sum = 0;
        for (int turn = 0; turn < 1000; turn++) sum += ask(base) + (asker.test("text") ? 100 : 0) + (asker.test(own) ? 0 : 100);
        System.out.print(name + " " + sum);
        return new WeakReference<>(base.getClass());
    }

    static Reference<?> constrain(Loader left) throws Exception {
        Loader middle = new Loader("Middle", "Own");
        middle.delegate = left;
        Unloading.<Runnable>make(middle.loadClass("Unloading$Middle")).run();
        return new WeakReference<>(middle);
    }

    /** Two loaders must still agree on a name after the class that it stood for has gone. */
    static void constraints() throws Exception {
        Loader left = new Loader("Left", "Own"), right = new Loader("Right", "Own");
        left.delegate = right;
        System.out.println("the loader that bound a name: gone " + goes(constrain(left)));
        System.out.println(left.loadClass("Unloading$Own"));
        try {
            System.out.println(right.loadClass("Unloading$Own"));
        } catch (LinkageError e) {
            System.out.println(e.getClass());
        }
    }

    public static void main(String[] args) throws Throwable {
        holders();
        running();
        hiddenClasses();
        constraints();
        var bean = ManagementFactory.getClassLoadingMXBean();
        long before = bean.getUnloadedClassCount();
        for (int round = 0; round < 4; round++) System.out.println(", gone " + goes(runHot(round % 2 == 0 ? "Plugin" : "Other")));
        System.out.println("counted " + (bean.getUnloadedClassCount()  - before >= 4));
    }
}
