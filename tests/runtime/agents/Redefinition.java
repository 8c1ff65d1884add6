// jvm-only
// args: -javaagent:{files}/agent.jar
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;

/** A redefined method takes over at its next call, however it is reached. Frames that run it go on. */
public class Redefinition {
    static Instrumentation instrumentation;

    static class Subject implements Supplier<String> {
        static int calls;
        int field;

        static String small() {
            return "edition-1";
        }

        public String get() {
            calls++;
            return "edition-1";
        }

        static String around(Runnable change) {
            change.run();
            return "edition-1 " + small();
        }
    }

    static class Heir extends Subject {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void redefine(String from, String to) {
        try (var file = Redefinition.class.getResourceAsStream("Redefinition$Subject.class")) {
            String bytes = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1).replace(from, to);
            instrumentation.redefineClasses(new ClassDefinition(Subject.class, bytes.getBytes(StandardCharsets.ISO_8859_1)));
        } catch (Exception | LinkageError e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Throwable {
        Supplier<String> heir = new Heir(), reference = Subject::small;
        Method reflected = Subject.class.getDeclaredMethod("small");
        MethodHandle handle = MethodHandles.lookup().findVirtual(Subject.class, "get", MethodType.methodType(String.class));
        String last = "";
        for (int i = 0; i < 40_000; i++) {
            if (i == 30_000) redefine("edition-1", "edition-2");
            String now = Subject.small() == heir.get() ? reference.get() : "torn";
            if (now != last) System.out.println(i + " " + (last = now));
        }
        System.out.println(reflected.invoke(null) + " " + handle.invoke(new Heir()) + " " + Subject.calls);
        System.out.println(Subject.around(() -> redefine("edition-1", "edition-3")));
        System.gc();
        System.out.println(Subject.around(() -> {}));

        redefine("field", "other");
        redefine("around", "abound");
        redefine("$Subject", "$Subjekt");
        redefine("\u00ca\u00fe", "no");
        System.out.println(Subject.small());
        for (Class<?> type : new Class<?>[] {Subject.class, String.class, int.class, int[].class, reference.getClass()}) {
            System.out.println(instrumentation.isModifiableClass(type));
        }
    }
}
