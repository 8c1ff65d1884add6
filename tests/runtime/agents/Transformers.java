// jvm-only
// args: -javaagent:{files}/agent.jar=some=options
// ways: compiled interpreted eager
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.jar.JarFile;

/** Transformers change classes as they load, and again on request, the JDK's own too. */
public class Transformers {
    static Instrumentation instrumentation;

    record Replacer(String type, String from, String to) implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
            if (!type.equals(name)) return null;
            System.out.println(name + " " + (loader == null) + " " + redefined + " " + to);
            return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
        }
    }

    static class Subject {
        static String text() {
            return "plain plain-too";
        }
    }

    public static void premain(String options, Instrumentation given) {
        System.out.println(options);
        instrumentation = given;
        given.addTransformer(new Replacer("Transformers$Subject", "plain ", "first "));
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Subject.text());
        Replacer second = new Replacer("Transformers$Subject", "-too", "-2nd");
        instrumentation.addTransformer(second, true);
        instrumentation.retransformClasses(Subject.class);
        System.out.println(Subject.text());
        instrumentation.removeTransformer(second);
        instrumentation.retransformClasses(Subject.class);
        System.out.println(Subject.text());

        System.out.println(Optional.empty());
        instrumentation.addTransformer(new Replacer("java/util/Optional", "Optional.empty", "Optional.EMPTY"), true);
        instrumentation.retransformClasses(Optional.class);
        System.out.println(Optional.empty());
        instrumentation.addTransformer(new Replacer("java/util/OptionalLong", "Long.empty", "Long.EMPTY"));
        System.out.println(OptionalLong.empty());

        instrumentation.appendToBootstrapClassLoaderSearch(new JarFile(System.getProperty("test.files") + "/boot.jar"));
        System.out.println(Class.forName("extra.Late").getClassLoader());
        System.out.println(Arrays.asList(instrumentation.getAllLoadedClasses()).containsAll(List.of(Subject.class, int[].class)));
        System.out.println(instrumentation.getObjectSize(new long[10]));
    }
}
