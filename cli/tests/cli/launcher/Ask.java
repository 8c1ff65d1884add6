import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/** Answers each argument, which is a question about the VM or QUESTION=DETAIL, on a line. */
public class Ask {
    static Object kept;

    public static void main(String[] questions) {
        for (String question : questions) {
            String[] parts = (question + "=").split("=", 3);
            Object answer;
            try {
                answer = answer(parts[0], parts[1]);
            } catch (Throwable failure) {
                kept = null;
                answer = failure.getClass().getSimpleName();
            }
            StringBuilder line = new StringBuilder("> ").append(parts[0]).append(": ");
            String.valueOf(answer).chars().forEach(c -> line.append(c < 127 ? (char) c : "<" + c + ">"));
            System.out.println(line);
        }
    }

    static Object answer(String question, String detail) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        return switch (question) {
            case "echo" -> detail;
            case "property" -> System.getProperty(detail);
            case "names" -> new TreeSet<>(System.getProperties().stringPropertyNames());
            case "options" -> ManagementFactory.getRuntimeMXBean().getInputArguments();
            case "exists" -> new File(detail).exists();
            case "class" -> Class.forName(detail).getName();
            case "loader" -> Ask.class.getClassLoader().getClass().getSimpleName();
            case "flag" -> describe(flags().getVMOption(detail));
            case "manageable" -> flags().getDiagnosticOptions().stream().anyMatch(it -> it.getName().equals(detail));
            case "clear" -> {
                flags().setVMOption(detail, "false");
                yield describe(flags().getVMOption(detail));
            }
            // Collectors set different parts of the heap aside.
            case "heap" -> Math.round(Math.log(runtime.maxMemory() >> 20) / Math.log(2));
            case "processors" -> runtime.availableProcessors();
            case "direct" -> ByteBuffer.allocateDirect(8 << 20).capacity();
            case "exhaust" -> (kept = new byte[64 << 20]) != null;
            case "define" -> defineForEver();
            case "weak" -> isCleared(new WeakReference<>(new Object()));
            case "soft" -> isCleared(new SoftReference<>(new Object()));
            case "boxes" -> Integer.valueOf(500) == Integer.valueOf(500);
            case "frames" -> descend(2000).getStackTrace().length;
            case "hidden" -> ((Callable<Boolean>) () -> new Error().getStackTrace()[1].getClassName().contains("Lambda")).call();
            case "null" -> messageForNull();
            case "signal" -> sun.misc.Signal.handle(new sun.misc.Signal(detail), signal -> {}) != null;
            case "write" -> Files.write(Path.of(detail), new byte[1 << 20]);
            case "sleep" -> new CountDownLatch(1).await(60, TimeUnit.SECONDS);
            default -> throw new NoSuchElementException(question);
        };
    }

    static HotSpotDiagnosticMXBean flags() {
        return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    }

    static String describe(VMOption flag) {
        return flag.getValue() + " " + flag.getOrigin() + " " + flag.isWriteable();
    }

    static boolean isCleared(Reference<?> reference) throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            Thread.sleep(5);
            System.gc();
        }
        return reference.refersTo(null);
    }

    static Throwable descend(int depth) {
        return depth == 0 ? new Throwable() : descend(depth - 1);
    }

    static String messageForNull() {
        try {
            return kept.toString();
        } catch (NullPointerException expected) {
            return expected.getMessage();
        }
    }

    static Object defineForEver() throws IOException {
        byte[] bytes = Ask.class.getResourceAsStream("Ask.class").readAllBytes();
        var classes = new ArrayList<Class<?>>();
        while (classes.size() < 20_000) {
            classes.add(new ClassLoader() {
                Class<?> defined = defineClass("Ask", bytes, 0, bytes.length);
            }.defined);
        }
        return "no end";
    }
}
