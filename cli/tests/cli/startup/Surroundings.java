import java.io.*;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.util.*;

/** Prints all that a run can learn of how it was started. */
public class Surroundings {
    static final String[] PROPERTIES = {
        "file.encoding", "java.class.path", "java.io.tmpdir", "line.separator", "native.encoding",
        "own.first", "own.second", "sun.java.command", "sun.jnu.encoding", "sun.stdout.encoding",
        "user.country", "user.dir", "user.home", "user.language", "user.name",
    };

    static void show(String name, Object value) {
        System.out.println(name + " " + String.valueOf(value).replace("\n", "\\n"));
    }

    public static void main(String[] args) throws Exception {
        for (String name : PROPERTIES) show(name, System.getProperty(name));
        show("variable", System.getenv("OWN_VARIABLE"));
        show("file", new File("x").getAbsolutePath());
        show("path", Path.of("x").toAbsolutePath());
        show("resource", Surroundings.class.getResource("/Surroundings.class"));
        show("locale", Locale.getDefault());
        show("zone", TimeZone.getDefault().getID());
        show("charset", Charset.defaultCharset());
        show("text", "\u00e9");
        show("input", new String(System.in.readAllBytes()));
        show("processors", Runtime.getRuntime().availableProcessors());
        show("small heap", Runtime.getRuntime().maxMemory() <= 64 << 20);
        show("large buffer", attempt(() -> java.nio.ByteBuffer.allocateDirect(80 << 20)));
        show("own assertions", Surroundings.class.desiredAssertionStatus());
        show("system assertions", HashMap.class.desiredAssertionStatus());
        show("shared integers", Integer.valueOf(500) == Integer.valueOf(500));
        show("interned", new String("java.base").intern() == Object.class.getModule().getName());
        show("sql", ModuleLayer.boot().findModule("java.sql").isPresent());
        show("open", Object.class.getModule().isOpen("java.lang", Surroundings.class.getModule()));
        show("seeks", attempt(() -> new FileOutputStream(FileDescriptor.err).getChannel().position()));

        Thread main = Thread.currentThread();
        show("thread", main + " " + main.getId() + " " + main.isAlive());
        var queue = new java.lang.ref.ReferenceQueue<Object>();
        var reference = new java.lang.ref.WeakReference<>(new Object(), queue);
        System.gc();
        show("enqueued", queue.remove() == reference);
    }

    static boolean attempt(java.util.concurrent.Callable<?> action) {
        try {
            action.call();
            return true;
        } catch (Exception | OutOfMemoryError failure) {
            return false;
        }
    }
}
