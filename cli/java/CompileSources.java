import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * FOLDER CLASSPATH SOURCE...: compiles source number N into FOLDER/N, or leaves a file "errors" there.
 * One warm JVM does in milliseconds what costs a fresh javac or smali half a second.
 */
class CompileSources {
    /** The lowest Android API level that has every DEX instruction. */
    static final int API_LEVEL = 28;
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    static final StandardJavaFileManager FILES =
            JAVAC.getStandardFileManager(null, null, StandardCharsets.UTF_8);

    public static void main(String[] args) throws IOException {
        PrintStream realErrors = System.err;
        Stream<String> libraries = Stream.of(args[1].split(File.pathSeparator)).filter(it -> !it.isEmpty());
        FILES.setLocationFromPaths(StandardLocation.CLASS_PATH, libraries.map(Path::of).toList());
        for (int i = 2; i < args.length; i++) {
            Path folder = Files.createDirectories(Path.of(args[0], Integer.toString(i - 2)));
            Path source = Path.of(args[i]);
            ByteArrayOutputStream errors = new ByteArrayOutputStream();
            System.setErr(new PrintStream(errors, true, StandardCharsets.UTF_8));
            try {
                if (!(args[i].endsWith(".smali") ? smali(source, folder) : javac(source, folder))) {
                    Files.write(folder.resolve("errors"), errors.toByteArray());
                }
            } catch (IOException | ReflectiveOperationException | RuntimeException crash) {
                Files.writeString(folder.resolve("errors"), crash + "\n" + crash.getCause());
            } finally {
                System.setErr(realErrors);
            }
        }
    }

    static boolean javac(Path source, Path folder) throws IOException {
        FILES.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(folder));
        List<String> options = List.of("-proc:none", "-Xlint:none", "-implicit:none");
        String text = read(source);
        JavaFileObject file = new SimpleJavaFileObject(source.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoresErrors) {
                return text;
            }
        };
        return JAVAC.getTask(null, FILES, null, options, null, List.of(file)).call();
    }

    /** Neither tool takes a byte-order mark. */
    static String read(Path source) throws IOException {
        return Files.readString(source).replaceFirst("^\uFEFF", "");
    }

    /** Smali takes one class to a file, so each class is padded to its place in a file of its own. */
    static boolean smali(Path source, Path folder) throws IOException, ReflectiveOperationException {
        Path parts = Files.createDirectory(folder.resolve("smali"));
        String padding = "";
        for (String part : read(source).split("(?m)(?=^\\.class )")) {
            if (part.startsWith(".class ")) {
                Files.writeString(parts.resolve(padding.length() + ".smali"), padding + part);
            }
            padding += part.replaceAll("[^\n]", "");
        }
        // By reflection, so that Java sources need no smali.
        Class<?> type = Class.forName("org.jf.smali.SmaliOptions");
        Object options = type.getConstructor().newInstance();
        type.getField("apiLevel").set(options, API_LEVEL);
        type.getField("jobs").set(options, 1);
        type.getField("outputDexFile").set(options, folder.resolve("classes.dex").toString());
        var assemble = Class.forName("org.jf.smali.Smali").getMethod("assemble", type, List.class);
        return (boolean) assemble.invoke(null, options, List.of(parts.toString()));
    }
}
