// jvm-only
// ways: compiled eager-stress
import java.util.function.Supplier;

/** A library ends with its loader, and another loader may then load it. It is DroppedLibrary.c. */
public class DroppedLibrary {
    public static class User implements Supplier<Object> {
        static { System.loadLibrary("DroppedLibrary"); }

        static native int loads();

        public Object get() { return loads(); }
    }

    static volatile Boolean wasCleared;

    static void noteUnloading(boolean isWeakReferenceCleared) {
        wasCleared = isWeakReferenceCleared;
    }

    static void use() throws Exception {
        byte[] file = DroppedLibrary.class.getResourceAsStream("DroppedLibrary$User.class").readAllBytes();
        Class<?> user = new ClassLoader() {
            Class<?> define() { return defineClass(null, file, 0, file.length); }
        }.define();
        System.out.println("loads of this copy: " + ((Supplier<?>) user.getConstructor().newInstance()).get());
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 2; round++) {
            use();
            for (wasCleared = null; wasCleared == null; Thread.sleep(10)) System.gc();
            System.out.println("unloaded, and its weak reference cleared: " + wasCleared);
        }
    }
}
