import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Reflective calls, field accesses and arrays, with their conversions and failures. */
public class Calls {
    interface Greeter { String name(); }
    static class Parent implements Greeter {
        public String name() { return "parent"; }
        private String secret() { return "parent's"; }
    }
    static class Child extends Parent {
        public String name() { return "child"; }
        String secret() { return "child's"; }
    }
    static abstract class Abstract {}
    static class Failing { Failing(String why) { throw new IllegalStateException(why); } }
    static class Unready { static int value = Integer.parseInt("x"); static void run() {} }
    static class Fields { boolean z; byte b; char c; short s; int i; long j; float f; double d; String text; static long shared; static final Object FIXED = ""; }

    static boolean id(boolean v) { return v; }
    static byte id(byte v) { return v; }
    static char id(char v) { return v; }
    static short id(short v) { return v; }
    static int id(int v) { return v; }
    static long id(long v) { return v; }
    static float id(float v) { return v; }
    static double id(double v) { return v; }
    static Number id(Number v) { return v; }
    static String many(int a, long b, float c, double d, String e, byte f, char g, long h, double i, int[] j) {
        return a + " " + b + " " + c + " " + d + " " + e + " " + f + " " + g + " " + h + " " + i + " " + j.length;
    }

    static void show(Callable<Object> action) {
        try {
            Object result = action.call();
            System.out.println(result == null ? null : result.getClass().getSimpleName() + " " + Arrays.deepToString(new Object[] {result}));
        } catch (Throwable e) {
            System.out.println(e + " / " + e.getCause());
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?>[] types = {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, Number.class};
        Object[] values = {true, (byte) -3, 'x', (short) -300, 16777217, Long.MAX_VALUE, 1.5f, -2.25, "text", null};
        for (Class<?> type : types) {
            Method id = Calls.class.getDeclaredMethod("id", type);
            Object array = Array.newInstance(type, 1);
            for (Object value : values) {
                show(() -> id.invoke(null, value));
                show(() -> { Array.set(array, 0, value); return Array.get(array, 0); });
            }
            show(() -> Array.getBoolean(array, 0));
            show(() -> Array.getChar(array, 0));
            show(() -> Array.getInt(array, 0));
            show(() -> Array.getDouble(array, 0));
            show(() -> Array.getLong(array, 1));
            show(() -> { Array.setByte(array, 0, (byte) -1); return array; });
            show(() -> { Array.setFloat(array, 0, 0.5f); return array; });
            show(() -> { Array.setShort(array, -1, (short) 1); return array; });
        }
        show(() -> Array.getLength(""));
        show(() -> Array.getLength(null));
        show(() -> Array.get("", 0));
        show(() -> Array.getInt("", 0));
        show(() -> Array.newInstance(void.class, 1));
        show(() -> Array.newInstance(int.class, -2));
        show(() -> Array.newInstance(String[].class, 2, 1));
        show(() -> Array.newInstance(int.class, 0, -1));
        show(() -> Array.newInstance(int.class, new int[0]));
        show(() -> Array.newInstance(int[].class, new int[255]));

        Method name = Greeter.class.getMethod("name"), secret = Parent.class.getDeclaredMethod("secret");
        secret.setAccessible(true);
        show(() -> name.invoke(new Child()) + " " + Parent.class.getMethod("name").invoke(new Child()) + " " + secret.invoke(new Child()));
        show(() -> name.invoke(""));
        show(() -> name.invoke(new Child(), 1));
        show(() -> Object.class.getMethod("equals", Object.class).invoke(new int[0], ""));
        show(() -> Failing.class.getDeclaredConstructor(String.class).newInstance("why"));
        show(() -> Failing.class.getDeclaredConstructor(String.class).newInstance());
        show(() -> Abstract.class.getDeclaredConstructor().newInstance());
        show(() -> Unready.class.getDeclaredMethod("run").invoke(null));
        show(() -> Math.class.getDeclaredConstructor().newInstance());
        show(() -> Integer.class.getMethod("parseInt", String.class).invoke(null, "y"));
        show(() -> Class.class.getMethod("forName", String.class).invoke(null, "Calls$Child"));

        // After some calls the JDK generates a class for each accessor.
        Method many = Calls.class.getDeclaredMethod("many", int.class, long.class, float.class, double.class,
            String.class, byte.class, char.class, long.class, double.class, int[].class);
        Constructor<Child> maker = Child.class.getDeclaredConstructor();
        Set<Object> results = new TreeSet<>();
        for (int i = 0; i < 20; i++) {
            results.add(many.invoke(null, 1, 2, 3, 4f, "five", (byte) 6, '7', 8L, 9.0, new int[10]));
            results.add(secret.invoke(maker.newInstance()));
        }
        System.out.println(results);

        Fields fields = new Fields();
        for (String each : "z b c s i j f d text shared FIXED".split(" ")) {
            Field field = Fields.class.getDeclaredField(each);
            field.setAccessible(true);
            show(() -> { field.set(fields, (byte) 5); return field.get(fields); });
        }

        Greeter proxy = (Greeter) Proxy.newProxyInstance(Calls.class.getClassLoader(), new Class<?>[] {Greeter.class, Comparable.class, Runnable.class},
            (self, method, given) -> {
                if (method.getName().equals("run")) throw new Exception("checked");
                return method.getReturnType() == int.class ? (Object) 42 : method.toString();
            });
        show(() -> proxy.name() + " " + proxy + " " + proxy.hashCode() + " " + Proxy.isProxyClass(proxy.getClass()));
        show(() -> { ((Runnable) proxy).run(); return null; });
    }
}
