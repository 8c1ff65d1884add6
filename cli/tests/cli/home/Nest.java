import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarInputStream;

/** Runs a class from the JARs that lie within its own, as the launcher of a fat JAR does. */
public class Nest extends ClassLoader {
    private final Map<String, byte[]> files = new HashMap<>();

    private Nest(String... jars) throws IOException {
        super(getSystemClassLoader().getParent());
        for (String name : jars) {
            try (JarInputStream jar = new JarInputStream(Nest.class.getResourceAsStream(name))) {
                for (JarEntry entry; (entry = jar.getNextJarEntry()) != null; ) {
                    files.put(entry.getName(), jar.readAllBytes());
                }
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = files.get(name.replace('.', '/') + ".class");
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    public static void main(String[] args) throws Exception {
        Class<?> main = new Nest("/lib/parent.jar", "/lib/echo.jar").loadClass("Parent");
        main.getMethod("main", String[].class).invoke(null, (Object) args);
    }
}
