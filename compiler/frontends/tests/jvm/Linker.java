import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Takes a folder, a count and a JAR. It links each of the class files 0, 1, ... among the JAR's
 * classes, and prints "valid" or the name of the error.
 */
public class Linker extends ClassLoader {
    static JarFile library;

    public static void main(String[] args) throws IOException {
        library = new JarFile(args[2]);
        for (int index = 0; index < Integer.parseInt(args[1]); index++) {
            byte[] bytes = Files.readAllBytes(Path.of(args[0], "" + index));
            try {
                // This links the class, and runs none of its code.
                new Linker().defineClass(null, bytes, 0, bytes.length).getConstructors();
                System.out.println("valid");
            } catch (LinkageError error) {
                System.out.println(error.getClass().getSimpleName());
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        JarEntry entry = library.getJarEntry(name.replace('.', '/') + ".class");
        if (entry == null) throw new ClassNotFoundException(name);
        try (InputStream in = library.getInputStream(entry)) {
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException failure) {
            throw new ClassNotFoundException(name, failure);
        }
    }
}
