// jvm-only
// releases: 21 25
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.List;

/** `dumpThreads` has the stack of each thread, and from 25 on its locks. */
public class ThreadDumps {
    static final class Awaited {}

    static synchronized void await(Awaited awaited) {
        synchronized (awaited) {
            try {
                awaited.wait();
            } catch (InterruptedException e) {
                System.out.println("woken");
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Awaited awaited = new Awaited();
        Thread waiter = Thread.ofPlatform().name("waiter").start(() -> await(awaited));
        while (waiter.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        for (ThreadDumpFormat format : ThreadDumpFormat.values()) {
            Path file = Path.of(format.name()).toAbsolutePath();
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(file.toString(), format);
            String dump = Files.readString(file);
            for (String part : List.of("\"waiter\"", "ThreadDumps.await(", "ThreadDumps.main(", "ThreadDumps$Awaited@", "java.lang.Class@")) {
                System.out.println(format + " " + part + " " + dump.contains(part));
            }
        }
        waiter.interrupt();
        waiter.join();
    }
}
