import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jf.smali.Smali;
import org.jf.smali.SmaliOptions;

/**
 * SUPPORT.java...: for each folder named on standard input, compiles Main.java and any smali there,
 * runs the classes for the file "expected", and answers with a line. One warm JVM serves many batches.
 */
class Oracle {
    public static void main(String[] support) throws Exception {
        PrintStream answers = System.out;
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String request; (request = requests.readLine()) != null; answers.println()) {
            Path folder = Path.of(request);
            compile(folder, support);
            if (Files.exists(folder.resolve("smali"))) assemble(folder);
            run(folder);
        }
    }

    /** The programs, Probe and the rest each get a folder, since the first two have stand-ins. */
    static void compile(Path folder, String[] support) throws Exception {
        Path classes = Files.createDirectory(folder.resolve("programs"));
        List<String> args = new ArrayList<>(List.of(support));
        args.addAll(List.of("-proc:none", "-nowarn", "-XDstringConcat=inline", "-cp", classes.toString()));
        args.addAll(List.of("-d", classes.toString(), folder.resolve("Main.java").toString()));
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, args.toArray(String[]::new)) != 0) {
            System.exit(1);
        }
        try (Stream<Path> files = Files.list(classes)) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                if (name.startsWith("R")) continue;
                Path home = folder.resolve(name.startsWith("Probe") ? "probe" : "support");
                Files.move(file, Files.createDirectories(home).resolve(name));
            }
        }
    }

    static void assemble(Path folder) throws Exception {
        SmaliOptions options = new SmaliOptions();
        options.jobs = 1;
        options.outputDexFile = folder.resolve("programs.dex").toString();
        if (!Smali.assemble(options, folder.resolve("smali").toString())) System.exit(1);
    }

    static void run(Path folder) throws Exception {
        List<URL> path = new ArrayList<>();
        for (String part : List.of("programs", "support", "probe")) {
            path.add(folder.resolve(part).toUri().toURL());
        }
        try (var loader = new URLClassLoader(path.toArray(URL[]::new), null);
                var out = new PrintStream(folder.resolve("expected").toFile())) {
            System.setOut(out);
            loader.loadClass("Main").getMethod("main", String[].class).invoke(null, (Object) null);
        }
    }
}
