import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.jf.smali.Smali;
import org.jf.smali.SmaliOptions;

/**
 * FOLDER SOURCE...: compiles source number N into FOLDER/N, or leaves a file "errors" there.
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
        for (int i = 1; i < args.length; i++) {
            Path folder = Files.createDirectories(Path.of(args[0], Integer.toString(i - 1)));
            Path source = Path.of(args[i]);
            ByteArrayOutputStream errors = new ByteArrayOutputStream();
            System.setErr(new PrintStream(errors, true, StandardCharsets.UTF_8));
            try {
                if (!(args[i].endsWith(".smali") ? smali(source, folder) : javac(source, folder))) {
                    Files.write(folder.resolve("errors"), errors.toByteArray());
                }
            } catch (RuntimeException crash) {
                Files.writeString(folder.resolve("errors"), crash + "\n" + crash.getCause());
            } finally {
                System.setErr(realErrors);
            }
        }
    }

    static boolean javac(Path source, Path folder) throws IOException {
        FILES.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(folder));
        FILES.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of());
        List<String> options = List.of("-proc:none", "-Xlint:none");
        return JAVAC.getTask(null, FILES, null, options, null, FILES.getJavaFileObjects(source)).call();
    }

    /** Smali takes one class to a file, so each class is padded to its place in a file of its own. */
    static boolean smali(Path source, Path folder) throws IOException {
        Path parts = Files.createDirectory(folder.resolve("smali"));
        String padding = "";
        for (String part : Files.readString(source).split("(?m)(?=^\\.class )")) {
            if (part.startsWith(".class ")) {
                Files.writeString(parts.resolve(padding.length() + ".smali"), padding + part);
            }
            padding += part.replaceAll("[^\n]", "");
        }
        SmaliOptions options = new SmaliOptions();
        options.apiLevel = API_LEVEL;
        options.jobs = 1;
        options.outputDexFile = folder.resolve("classes.dex").toString();
        return Smali.assemble(options, parts.toString());
    }
}
