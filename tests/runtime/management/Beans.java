// jvm-only
// ways: compiled interpreted
import java.lang.management.*;
import java.util.*;
import javax.management.*;

/** Every attribute of every platform bean can be read, and the diagnostic commands answer. */
public class Beans {
    static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    static final Beans[] COUNTED = {new Beans(), new Beans(), new Beans()};

    static void say(Object... facts) {
        System.out.println(Arrays.toString(facts));
    }

    /**
     * The API has some attributes throw where another says that they are not supported, and lets
     * a scheduler keep its size.
     */
    static boolean isExcused(ObjectName bean, String attribute) throws JMException {
        String feature = attribute.replaceFirst("Count$|Exceeded$", "");
        return attribute.equals("Parallelism") || (feature.endsWith("Threshold") || feature.equals("BootClassPath"))
                && !(Boolean) SERVER.getAttribute(bean, feature + "Supported");
    }

    static void attributes() throws JMException {
        Set<String> types = new TreeSet<>();
        for (ObjectName bean : SERVER.queryNames(null, null)) {
            types.add(bean.getKeyProperty("type"));
            for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(bean).getAttributes()) {
                try {
                    Object value = SERVER.getAttribute(bean, attribute.getName());
                    if (attribute.isWritable()) {
                        SERVER.setAttribute(bean, new Attribute(attribute.getName(), value));
                    }
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException && isExcused(bean, attribute.getName()))) {
                        throw e;
                    }
                }
            }
        }
        // The one needs a JIT, and the other a recorder.
        types.removeAll(List.of("Compilation", "FlightRecorder"));
        say(types);
    }

    static String run(String operation, String... arguments) throws JMException {
        ObjectName bean = new ObjectName("com.sun.management:type=DiagnosticCommand");
        try {
            return (String) SERVER.invoke(bean, operation, new Object[] {arguments}, new String[] {String[].class.getName()});
        } catch (RuntimeMBeanException e) {
            return e.getCause().getClass().getName();
        }
    }

    static void sayLine(String text, String pattern) {
        say(pattern, text.lines().anyMatch(line -> line.matches(pattern)));
    }

    static synchronized void commands() throws JMException {
        String threads = run("threadPrint", "-l");
        sayLine(threads, "\"main\" #\\d+ .*prio=5 .*");
        sayLine(threads, "\tat Beans.commands\\(Beans.java:\\d+\\)");
        sayLine(threads, "\t- locked <0x\\w{16}> \\(a java.lang.Class for Beans\\)");
        sayLine(threads, " +Locked ownable synchronizers:");
        sayLine(run("gcClassHistogram"), " *\\d+: +3 +\\d+ +Beans");
        sayLine(run("vmVersion"), "JDK " + Runtime.version().feature() + ".*");
        sayLine(run("vmUptime"), "\\d+\\.\\d{3} s");
        System.setProperty("late", "yes");
        sayLine(run("vmSystemProperties"), "late=yes");
        sayLine(run("vmCommandLine"), "java_command: Beans");
        sayLine(run("vmFlags"), ".*-XX:MaxHeapSize=\\d+ .*");
        sayLine(run("vmFlags", "-all"), " *bool DisableExplicitGC += false .*");
        sayLine(run("help"), "Thread.print");
        var weak = new java.lang.ref.WeakReference<>(new Object());
        say(run("gcRun"), weak.get(), run("gcRunFinalization"), run("gcHeapInfo").contains("used"));
        say(run("threadPrint", "-wrong"), run("vmVersion", "more"));
    }

    static void switches() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.setVerbose(true);
        boolean wasVerbose = memory.isVerbose();
        memory.setVerbose(false);
        say(wasVerbose, memory.isVerbose());
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        say(compiler == null || compiler.getTotalCompilationTime() >= 0);
    }

    public static void main(String[] args) throws Exception {
        attributes();
        commands();
        switches();
    }
}
