// jvm-only
// args: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.io.IOException;
import java.lang.module.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.*;

/** The boot layer, and readability and exports in a layer of our own. */
public class Modules {
    /** The `_` in these names becomes a `/`, which puts each class in a package of its own. */
    public static class a_User implements Callable<Object> { public Object call() { return new b_Used().getClass().getModule(); } }
    public static class a_Heir extends b_Used {}
    public static class a_Prier implements Callable<Object> { public Object call() { return jdk.internal.misc.VM.isBooted(); } }
    public static class b_Used {}

    static class Packaging extends ClassLoader {
        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (var in = getSystemResourceAsStream(name.replace('.', '_') + ".class")) {
                String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
                byte[] bytes = text.replaceAll("(\\$[ab])_", "$1/").getBytes(StandardCharsets.ISO_8859_1);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static ModuleReference module(String name) {
        var descriptor = ModuleDescriptor.newModule(name).version("1.5").packages(Set.of("Modules$" + name)).build();
        return new ModuleReference(descriptor, null) {
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
    }

    static ModuleLayer.Controller layer(ClassLoader loader) {
        Set<ModuleReference> all = Set.of(module("a"), module("b"));
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return all.stream().filter(it -> it.descriptor().name().equals(name)).findAny(); }
            public Set<ModuleReference> findAll() { return all; }
        };
        Configuration graph = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("a", "b"));
        return ModuleLayer.defineModules(graph, List.of(ModuleLayer.boot()), name -> loader);
    }

    static void show(Callable<?> action) {
        String text;
        try {
            text = String.valueOf(action.call());
        } catch (Throwable t) {
            text = t.toString();
        }
        System.out.println(text.replaceAll("@(0x)?[0-9a-f]{4,}", "@"));
    }

    static Object call(ClassLoader loader, String name) throws Exception {
        return ((Callable<?>) loader.loadClass("Modules$a." + name).getConstructor().newInstance()).call();
    }

    public static void main(String[] args) {
        for (int granted = 0; granted < 3; granted++) {
            ClassLoader loader = new Packaging();
            ModuleLayer.Controller controller = layer(loader);
            Module a = controller.layer().findModule("a").get(), b = controller.layer().findModule("b").get();
            controller.addExports(a, "Modules$a", Modules.class.getModule());
            if (granted > 0) controller.addReads(a, b);
            if (granted > 1) controller.addExports(b, "Modules$b", a);
            show(() -> call(loader, "User"));
            show(() -> loader.loadClass("Modules$a.Heir"));
            show(() -> call(loader, "Prier"));
            show(() -> (String) loader.loadClass("Modules$a.User").getConstructor().newInstance());
        }
        show(() -> new a_Prier().call());
        for (Class<?> type : List.of(Object.class, int.class, String[][].class, java.sql.Date.class, java.util.logging.Level.class, Modules.class)) {
            show(() -> type.getModule() + " " + type.getPackage());
        }
        show(() -> (java.sql.Date) (Object) new int[0]);
        show(() -> ModuleLayer.boot().modules().stream().map(Module::getName).sorted().toList());
        show(() -> Stream.of(Package.getPackages()).anyMatch(it -> it.getName().equals("java.util")));
        show(() -> Object.class.getResource("Object.class"));
        show(() -> Object.class.getResourceAsStream("Object.class").readAllBytes().length);
        show(() -> Files.size(Path.of(URI.create("jrt:/java.sql/java/sql/Date.class"))));
        show(() -> ServiceLoader.load(java.nio.file.spi.FileSystemProvider.class).stream().map(it -> it.type().getName()).sorted().toList());
    }
}
