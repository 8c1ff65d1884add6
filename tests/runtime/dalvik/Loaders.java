// args: --android
// The dalvik.system loaders that a program makes for itself.
import dalvik.system.BaseDexClassLoader;
import dalvik.system.DexClassLoader;
import dalvik.system.InMemoryDexClassLoader;
import dalvik.system.PathClassLoader;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

public class Loaders {
    static final String FILES = System.getProperty("test.files") + "/";
    static final ClassLoader PARENT = Loaders.class.getClassLoader();

    public static void main(String[] args) throws Exception {
        System.setProperty("java.library.path", "");
        files();
        apk();
        buffers();
        failures();
        libraries();
    }

    static void files() throws Exception {
        ClassLoader loader = new PathClassLoader(FILES + "first.dex", PARENT);
        show("dex", call(loader, "First") + ", " + call(loader, "First"));
        show("again", call(new DexClassLoader(FILES + "first.dex", "unused", null, PARENT), "First"));
        show("owner", loader.loadClass("First").getClassLoader() == loader);
        show("delegated", loader.loadClass("Loaders") == Loaders.class);
        show("child", new PathClassLoader(FILES + "first.dex", loader).loadClass("First").getClassLoader() == loader);
        show("no parent", new PathClassLoader("", null).loadClass("java.sql.Date"));
        for (String path : new String[] {"first.jar:second.dex", "first.dex:second", "second.dex"}) {
            loader = new BaseDexClassLoader(FILES + path.replace(":", ":" + FILES), null, null, PARENT);
            String location = loader.loadClass("Second").getProtectionDomain().getCodeSource().getLocation().getPath();
            show(path, call(loader, "Second") + ", from " + Paths.get(location).getFileName());
        }
        ClassLoader own = new PathClassLoader(FILES + "first.dex", PARENT) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                show("asked for", name);
                return super.findClass(name);
            }
        };
        show("subclass", call(own, "First"));
    }

    static void apk() throws Exception {
        try (ZipOutputStream apk = new ZipOutputStream(Files.newOutputStream(Paths.get("my app.apk")))) {
            add(apk, "classes.dex", read("second.dex"));
            add(apk, "classes2.dex", read("first.dex"));
            add(apk, "assets/note.txt", "a note".getBytes());
        }
        ClassLoader loader = new PathClassLoader(FILES + "first.dex:absent.apk:my app.apk", PARENT);
        try (InputStream note = loader.getResourceAsStream("assets/note.txt")) {
            show("resource", new String(note.readAllBytes()));
        }
        show("resources", Collections.list(loader.getResources("assets/note.txt")).size());
        show("its address", loader.getResource("assets/note.txt").toString().replaceAll(":/.*/my", ":my"));
        show("no resource", loader.getResource("assets/absent.txt"));
        show("multidex", call(new PathClassLoader("my app.apk", PARENT), "Second"));
    }

    static void buffers() throws Exception {
        byte[] first = read("first.dex");
        ByteBuffer direct = ByteBuffer.allocateDirect(first.length + 10);
        direct.position(3).mark();
        direct.put(first).limit(direct.position()).reset();
        ClassLoader loader = new InMemoryDexClassLoader(direct, PARENT);
        show("position", direct.position());
        ByteBuffer[] both = {ByteBuffer.wrap(read("second.dex")).asReadOnlyBuffer(), direct};
        show("buffers", call(new InMemoryDexClassLoader(both, PARENT), "Second"));
        direct.put(new byte[first.length]);
        show("buffer", call(loader, "First"));
        show("its name", loader);
    }

    static void failures() throws Exception {
        ClassLoader loader = new PathClassLoader(FILES + "first.dex:" + FILES + "absent.apk", PARENT);
        miss(loader, "Second");
        miss(new InMemoryDexClassLoader(ByteBuffer.wrap(read("first.dex"), 0, 120), PARENT), "First");
        miss(new InMemoryDexClassLoader(ByteBuffer.allocate(0), PARENT), "First");
        try {
            new PathClassLoader(null, PARENT);
        } catch (NullPointerException expected) {
            show("no path", expected.getMessage());
        }
    }

    static void libraries() throws Exception {
        Files.createFile(Files.createDirectory(Paths.get("lib")).resolve("libown.so"));
        PathClassLoader loader = new PathClassLoader("", "absent:lib", PARENT);
        show("library", Paths.get("").toAbsolutePath().relativize(Paths.get(loader.findLibrary("own"))));
        show("no library", loader.findLibrary("other"));
    }

    static void miss(ClassLoader loader, String name) {
        try {
            show("found", loader.loadClass(name));
        } catch (ClassNotFoundException missing) {
            show("missing", missing.getMessage().replace(FILES, "") + ", problems: " + missing.getSuppressed().length);
        }
    }

    static Object call(ClassLoader loader, String name) throws Exception {
        return ((Supplier<?>) loader.loadClass(name).getConstructor().newInstance()).get();
    }

    static byte[] read(String name) throws Exception {
        return Files.readAllBytes(Paths.get(FILES + name));
    }

    static void add(ZipOutputStream archive, String name, byte[] content) throws Exception {
        archive.putNextEntry(new ZipEntry(name));
        archive.write(content);
    }

    static void show(String label, Object value) {
        System.out.println(label + ": " + value);
    }
}
