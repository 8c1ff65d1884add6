// jvm-only
// args: -javaagent:{files}/agent.jar
// ways: compiled jit
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;

/** A method that last ran while the JDK started still runs once what it has inlined is redefined. */
public class BootedCode {
    /** How `Object.equals` starts, and the same with its operands swapped. */
    static final String COMPARISON = "\u002a\u002b\u00a6", SWAPPED = "\u002b\u002a\u00a6";
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        try (var file = Object.class.getResourceAsStream("Object.class")) {
            String bytes = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
            System.out.println(bytes.contains(COMPARISON));
            byte[] changed = bytes.replace(COMPARISON, SWAPPED).getBytes(StandardCharsets.ISO_8859_1);
            instrumentation.redefineClasses(new ClassDefinition(Object.class, changed));
        }
        class Local {}
        System.out.println(Local.class.getEnclosingMethod());
    }
}
