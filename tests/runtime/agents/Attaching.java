// jvm-only
// args: -Djdk.attach.allowAttachSelf=true
// ways: compiled eager
import com.sun.tools.attach.*;
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;

/** An agent that attaches finds a program whose code was compiled with no thought of it. */
public class Attaching {
    static volatile Instrumentation instrumentation;

    static class Subject {
        static String text() {
            return "edition-1";
        }
    }

    static String caller() {
        return Subject.text();
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println(options);
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(caller());
        String pid = Long.toString(ProcessHandle.current().pid());
        VirtualMachine self = VirtualMachine.attach(pid);
        System.out.println(Files.getPosixFilePermissions(Path.of("/tmp/.java_pid" + pid)).stream().sorted().toList());
        System.out.println(self.getSystemProperties().get("jdk.attach.allowAttachSelf"));
        self.loadAgent(System.getProperty("test.files") + "/agent.jar", "late");
        try {
            self.loadAgent("absent.jar");
        } catch (AgentLoadException e) {
            System.out.println("refused");
        }
        self.detach();

        byte[] file = Attaching.class.getResourceAsStream("Attaching$Subject.class").readAllBytes();
        String changed = new String(file, StandardCharsets.ISO_8859_1).replace("edition-1", "edition-2");
        instrumentation.redefineClasses(new ClassDefinition(Subject.class, changed.getBytes(StandardCharsets.ISO_8859_1)));
        System.out.println(caller());
    }
}
