import java.lang.reflect.*;
import java.util.*;

/** Classes and their members, as reflection describes them. */
public class Members {
    interface Shape<T extends Comparable<T>> { int SIDES = 4; T size() throws Exception; }

    protected static abstract class Base<K, V extends List<? super K>> implements Shape<String>, Cloneable {
        private volatile transient int count;
        public static final String NAME = "base";
        protected Map<K, V[]> map;

        Base() {}
        protected <X extends Number> Base(X x, long... rest) throws java.io.IOException {}
        public String size() { return NAME; }
        protected abstract <E extends Exception> void fail(List<? extends E> all) throws E, Error;
        static synchronized void locked() {}
        private native int outside(byte[][] data);
    }

    private final class Inner { class Deeper {} }
    enum Colour { RED, GREEN { @Override public String toString() { return "green"; } } }
    @interface Marker {}

    static final Object IN_INITIALIZER = new Object() {};
    static final Class<?> LOCAL_IN_INITIALIZER;
    static { class Early {} LOCAL_IN_INITIALIZER = Early.class; }
    final Object inConstructor;
    Members(int unused) { inConstructor = new Object() {}; }

    static class Lazy { static { System.out.println("initialised"); } }
    static class Broken { static int value = Integer.parseInt("x"); }

    static List<String> sorted(Object[] items) {
        List<String> texts = new ArrayList<>();
        for (Object item : items) {
            if (item instanceof Member && ((Member) item).isSynthetic()) continue;
            texts.add(item instanceof Executable ? ((Executable) item).toGenericString()
                : item instanceof Field ? ((Field) item).toGenericString() : item.toString());
        }
        Collections.sort(texts);
        return texts;
    }

    static void describe(Class<?> c) {
        System.out.println(c.toGenericString() + " " + c.getName() + " '" + c.getSimpleName() + "' "
            + c.getCanonicalName() + " " + Integer.toHexString(c.getModifiers()));
        System.out.println("  " + c.getGenericSuperclass() + " " + Arrays.toString(c.getGenericInterfaces())
            + " " + c.getComponentType() + " " + Arrays.toString(c.getSigners()));
        System.out.println("  " + c.isInterface() + c.isArray() + c.isPrimitive() + c.isEnum() + c.isAnnotation()
            + c.isMemberClass() + c.isLocalClass() + c.isAnonymousClass() + c.desiredAssertionStatus());
        System.out.println("  " + c.getDeclaringClass() + " " + c.getEnclosingClass() + " "
            + c.getEnclosingMethod() + " " + c.getEnclosingConstructor() + " " + sorted(c.getDeclaredClasses()));
        System.out.println("  " + sorted(c.getDeclaredFields()) + sorted(c.getFields()));
        System.out.println("  " + sorted(c.getDeclaredConstructors()) + sorted(c.getDeclaredMethods()));
    }

    static void find(String name, boolean initialize, ClassLoader loader) {
        try {
            System.out.println(Class.forName(name, initialize, loader));
        } catch (Throwable e) {
            System.out.println(e + " / " + (e.getCause() == null ? null : e.getCause().getClass()));
        }
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> c : new Class<?>[] {Shape.class, Base.class, Inner.class, Inner.Deeper.class, Colour.class,
                Marker.class, Local.class, IN_INITIALIZER.getClass(), LOCAL_IN_INITIALIZER,
                new Members(0).inConstructor.getClass(), int.class, void.class, int[][].class, Inner[].class,
                Shape[].class}) {
            describe(c);
        }
        System.out.println(sorted(Members.class.getDeclaredClasses()) + " " + sorted(Base.class.getMethods()));
        System.out.println(Base.class.getMethod("size").getName() == "size");
        System.out.println(Enum.valueOf(Colour.class, "GREEN") + " " + EnumSet.allOf(Colour.class));

        Class<?>[] types = {Object.class, Shape.class, Base.class, Cloneable.class, int.class, long.class,
            int[].class, Object[].class, Base[].class, Shape[][].class};
        for (Class<?> to : types) {
            for (Class<?> from : types) System.out.print(to.isAssignableFrom(from) ? 'x' : '.');
            System.out.println(" " + to.isInstance(new Base[0]) + to.isInstance(null));
        }

        // A DEX loader words its own refusal as Android's does.
        ClassLoader own = new ClassLoader(Members.class.getClassLoader()) {};
        for (String name : new String[] {"java.lang.String", "java/lang/String", "[[I", "[Ljava.lang.String;",
                "[Lno.Such;", "no.Such", "int", "[V", "[", "", "a..b", "Ljava.lang.String;", "Members$Lazy"}) {
            find(name, false, own);
            find(name, false, null);
        }
        find("Members$Lazy", true, own);
        find("Members$Broken", true, own);
    }
}
