import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarInputStream;

/** WAY PATH...: runs the class Plugin of each file, in a loader of its own. */
public class Host {
    /** Sorted, since HotSpot verifies methods in no fixed order. */
    static final Set<String> ASKED = new TreeSet<>();

    /** Defines classes from a JAR within a JAR, with a secret put in, or without saying where they are from. */
    static class Own extends ClassLoader {
        final String way, file;

        Own(String way, String file) {
            super(null);
            this.way = way;
            this.file = file;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (JarFile jar = new JarFile(file)) {
                byte[] bytes = null;
                String url = Path.of(file).toUri().toString();
                if (way.equals("nested")) {
                    url = "jar:" + url + "!/lib/inner.jar!/";
                    JarInputStream inner = new JarInputStream(jar.getInputStream(jar.getEntry("lib/inner.jar")));
                    for (JarEntry entry; (entry = inner.getNextJarEntry()) != null; ) {
                        if (entry.getName().equals(name + ".class")) bytes = inner.readAllBytes();
                    }
                } else {
                    InputStream input = jar.getInputStream(jar.getEntry(name + ".class"));
                    String text = new String(input.readAllBytes(), StandardCharsets.ISO_8859_1);
                    bytes = text.replace("version-1", System.getenv().getOrDefault("SECRET", "version-1")).getBytes(StandardCharsets.ISO_8859_1);
                }
                if (way.equals("silent")) return defineClass(name, bytes, 0, bytes.length);
                CodeSource source = new CodeSource(new URL(url), (Certificate[]) null);
                return defineClass(name, bytes, 0, bytes.length, new ProtectionDomain(source, null));
            } catch (java.io.IOException failure) {
                throw new ClassNotFoundException(name, failure);
            }
        }
    }

    static ClassLoader loader(String way, String file) throws Exception {
        if (way.equals("dex")) {
            Class<?> loader = Class.forName("dalvik.system.PathClassLoader");
            return (ClassLoader) loader.getConstructor(String.class, ClassLoader.class).newInstance(file, null);
        }
        if (Set.of("nested", "secret", "silent").contains(way)) return new Own(way, file);
        return new URLClassLoader(new URL[] {Path.of(file).toUri().toURL()}, null) {
            @Override
            protected Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
                if (!name.startsWith("java.lang.invoke.")) ASKED.add(name);
                if (way.equals("refusing") && name.equals("java.lang.Math")) throw new ClassNotFoundException(name);
                return super.loadClass(name, resolves);
            }
        };
    }

    public static void main(String[] args) throws Exception {
        for (int place = 1; place < args.length; place++) {
            try {
                Class<?> plugin = loader(args[0], args[place]).loadClass("Plugin");
                System.out.println(plugin.getMethod("run", int.class).invoke(null, Integer.getInteger("turns", 3)));
            } catch (LinkageError | java.lang.reflect.InvocationTargetException failure) {
                System.out.println((failure.getCause() == null ? failure : failure.getCause()).getClass());
            }
        }
        if (args[0].equals("module")) System.out.println(java.util.prefs.Preferences.class.getModule());
        if (args[0].equals("logging")) System.out.println(ASKED);
        long packs = 0;
        for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
            if (line.contains(" r-xp ") && line.contains("/plugin") && line.endsWith(".oat")) packs++;
        }
        System.err.println(packs + " packs");
    }
}
