import com.android.dx.command.dexer.DxContext;
import com.android.dx.command.dexer.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * Builds runtime tests, all in one JVM to be quick. Each argument has these lines: a test's source,
 * the folder for what is made of it, "dex" or "jvm", and then options for javac. A test that
 * cannot be built gets a file "errors".
 */
class Prepare {
    /** The lowest Android API level that has method handles as constants. */
    static final int API_LEVEL = 28;
    /** The class path of Android's classes. */
    static final String BUILT_IN = System.getProperty("built.in");

    final ByteArrayOutputStream log = new ByteArrayOutputStream();
    final Path folder;
    final boolean wantsDex;
    final List<String> options = new ArrayList<>(List.of("-proc:none", "-nowarn", "-encoding", "UTF-8"));

    Prepare(Path folder, boolean wantsDex, List<String> options) {
        this.folder = folder;
        this.wantsDex = wantsDex;
        this.options.addAll(wantsDex ? List.of("-source", "8", "-target", "8") : options);
    }

    public static void main(String[] args) throws IOException {
        for (String request : args) {
            List<String> lines = request.lines().toList();
            Path folder = Files.createDirectories(Path.of(lines.get(1)));
            Prepare test = new Prepare(folder, lines.get(2).equals("dex"), lines.subList(3, lines.size()));
            try {
                test.build(Path.of(lines.get(0)));
            } catch (IOException | RuntimeException failure) {
                Files.writeString(folder.resolve("errors"), test.log + failure.toString());
            }
        }
    }

    void build(Path source) throws IOException {
        Path files = Path.of(source.toString().replaceFirst("\\.java$", ""));
        Path classes = Files.createDirectory(folder.resolve("classes"));
        compile(List.of(source), classes);
        dex(classes, folder.resolve("classes.dex"));
        if (Files.isDirectory(files)) {
            try (Stream<Path> parts = Files.list(files)) {
                for (Path part : parts.sorted().toList()) {
                    buildPart(part, folder.resolve(part.getFileName()));
                }
            }
        }
    }

    /** Copies a file or a folder, with classes in place of sources. Those are packed too. */
    void buildPart(Path part, Path copy) throws IOException {
        List<Path> sources = new ArrayList<>();
        try (Stream<Path> files = Files.walk(part)) {
            for (Path file : files.toList()) {
                if (file.toString().endsWith(".java") && !file.equals(part)) {
                    sources.add(file);
                } else {
                    Files.copy(file, copy.resolve(part.relativize(file)));
                }
            }
        }
        if (!sources.isEmpty()) {
            compile(sources, copy);
            dex(copy, Path.of(copy + ".dex"));
        }
        List<String> packing = new ArrayList<>(List.of("--create", "--file", copy + ".jar"));
        Path manifest = copy.resolve("META-INF/MANIFEST.MF");
        if (Files.exists(manifest)) {
            packing.add("--manifest=" + manifest);
        } else if (sources.isEmpty()) {
            return;
        }
        packing.addAll(List.of("-C", copy.toString(), "."));
        run("jar", packing);
    }

    /** A part sees the test's own classes, and the modules among the parts before it. */
    void compile(List<Path> sources, Path output) throws IOException {
        List<String> args = new ArrayList<>(options);
        args.addAll(List.of("-d", output.toString(), "-cp", folder.resolve("classes") + ":" + BUILT_IN));
        if (sources.stream().anyMatch(source -> source.endsWith("module-info.java"))) {
            try (Stream<Path> parts = Files.list(folder)) {
                Stream<Path> modules = parts.filter(part -> Files.exists(part.resolve("module-info.class")));
                args.add("--module-path=" + String.join(":", modules.map(Path::toString).toList()) + ":");
            }
        } else {
            // Otherwise javac would also take sources from the class path.
            args.addAll(List.of("-sourcepath", ""));
        }
        sources.forEach(source -> args.add(source.toString()));
        run("javac", args);
    }

    void run(String tool, List<String> args) throws IOException {
        PrintStream out = new PrintStream(log, true);
        if (ToolProvider.findFirst(tool).orElseThrow().run(out, out, args.toArray(String[]::new)) != 0) {
            throw new IOException(tool + " failed");
        }
    }

    void dex(Path classes, Path output) throws IOException {
        if (!wantsDex) {
            return;
        }
        DxContext context = new DxContext(log, log);
        Main.Arguments arguments = new Main.Arguments(context);
        arguments.fileNames = new String[] {classes.toString()};
        arguments.outName = output.toString();
        arguments.minSdkVersion = API_LEVEL;
        arguments.makeOptionsObjects();
        if (new Main(context).runDx(arguments) != 0) {
            throw new IOException("dx failed; a test that cannot be dexed starts with // jvm-only");
        }
    }
}
