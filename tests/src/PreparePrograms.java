import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.tree.AnnotationNode;
import jdk.internal.org.objectweb.asm.tree.ClassNode;
import jdk.internal.org.objectweb.asm.tree.MethodNode;

/**
 * PROGRAMS FOLDER: compiles each folder of PROGRAMS to one in FOLDER, makes FOLDER/portable.dex,
 * and runs each program for FOLDER/NAME.out. It is all done in one JVM, to be quick.
 */
class PreparePrograms {
    static Path programs;
    static Path output;

    public static void main(String[] args) throws Exception {
        programs = Path.of(args[0]);
        output = Path.of(args[1]);
        compile("support", "--release", "8");
        compile("portable", "--release", "8");
        compile("jvm", "--release", "17", "--enable-preview");
        compile("smali", "--release", "17");
        for (String folder : List.of("portable", "jvm", "smali")) {
            for (Path source : list(programs.resolve(folder), ".java")) {
                run(folder, source.getFileName().toString().replace(".java", ""));
            }
        }
        // This ends the JVM if it fails.
        com.android.dx.command.Main.main(new String[] {
            "--dex", "--min-sdk-version=26", "--output=" + output.resolve("portable.dex"),
            output.resolve("portable").toString(),
        });
    }

    static List<Path> list(Path folder, String ending) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(ending)).toList();
        }
    }

    static void compile(String folder, String... options) throws Exception {
        Path classes = Files.createDirectories(output.resolve(folder));
        List<String> args = new ArrayList<>(List.of(options));
        args.addAll(List.of("-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", classes.toString()));
        args.addAll(List.of("-cp", output.resolve("support").toString()));
        list(programs.resolve(folder), ".java").forEach(source -> args.add(source.toString()));
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, args.toArray(String[]::new)) != 0) {
            System.exit(1);
        }
        for (Path file : list(classes, ".class")) {
            if (file.getFileName().toString().contains("$Absent")) {
                Files.delete(file);
            } else {
                assemble(file);
            }
        }
    }

    static void run(String folder, String main) throws Exception {
        URL[] path = {output.resolve(folder).toUri().toURL(), output.resolve("support").toUri().toURL()};
        try (var loader = new URLClassLoader(path, null);
                var out = new PrintStream(output.resolve(main + ".out").toFile(), UTF_8)) {
            System.setOut(out);
            loader.loadClass(main).getMethod("main", String[].class).invoke(null, (Object) null);
        }
    }

    /** Gives the class what its {@code @Bytecode} and {@code @Padding} ask for. */
    static void assemble(Path file) throws Exception {
        byte[] bytes = Files.readAllBytes(file);
        // Clearing the minor version lets this JVM run a class that uses preview features.
        bytes[4] = bytes[5] = 0;
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
        boolean isChanged = false;
        if (valueOf("LPadding;", node.invisibleAnnotations) instanceof Integer count) {
            for (int i = 0; i < count; i++) {
                node.visitField(0, "padding" + i, "J", null, null);
            }
            isChanged = true;
        }
        for (MethodNode method : node.methods) {
            if (valueOf("LBytecode;", method.invisibleAnnotations) instanceof String text) {
                method.access &= ~Opcodes.ACC_NATIVE;
                new Assembler(method, new HashMap<>()).lines(text);
                isChanged = true;
            }
        }
        if (isChanged) {
            // The last version that needs no stack maps.
            node.version = Opcodes.V1_5;
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            node.accept(writer);
            bytes = writer.toByteArray();
        }
        Files.write(file, bytes);
    }

    static Object valueOf(String type, List<AnnotationNode> annotations) {
        return Stream.ofNullable(annotations).flatMap(List::stream).filter(found -> found.desc.equals(type))
                .map(found -> found.values.get(1)).findAny().orElse(null);
    }

    /** Reads the language that Bytecode.java describes. */
    record Assembler(MethodNode method, Map<String, Label> labels) {
        void lines(String text) throws ReflectiveOperationException {
            for (String line : text.lines().toList()) {
                if (line.startsWith("for ")) {
                    String[] parts = line.substring(4).split(": ", 2);
                    int[] range = Arrays.stream(parts[0].split(" ")).mapToInt(Integer::parseInt).toArray();
                    for (int i = range[0]; i < range[1]; i += range[2]) {
                        lines(parts[1].replace("#", Integer.toString(i)));
                    }
                } else {
                    for (String statement : line.split("; ")) {
                        statement(statement.trim().split(" "));
                    }
                }
            }
        }

        void statement(String[] words) throws ReflectiveOperationException {
            if (words[0].endsWith(":")) {
                method.visitLabel(label(words[0].replace(":", "")));
                if (words.length > 1) {
                    statement(Arrays.copyOfRange(words, 1, words.length));
                }
                return;
            }
            if (words[0].equals("try")) {
                String type = words.length > 4 ? words[4] : null;
                method.visitTryCatchBlock(label(words[1]), label(words[2]), label(words[3]), type);
                return;
            }
            int opcode = Opcodes.class.getField(words[0].toUpperCase(Locale.ROOT)).getInt(null);
            if (words.length == 1) {
                method.visitInsn(opcode);
            } else if (words[0].equals("ldc")) {
                method.visitLdcInsn(words[1].matches("-?\\d+") ? Integer.valueOf(words[1]) : words[1]);
            } else if (words[0].equals("iinc")) {
                method.visitIincInsn(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            } else if (words[0].matches(".load|.store|ret")) {
                method.visitVarInsn(opcode, Integer.parseInt(words[1]));
            } else if (words[0].matches("if.*|goto|jsr")) {
                method.visitJumpInsn(opcode, label(words[1]));
            } else if (words[0].matches("invoke.*")) {
                method.visitMethodInsn(opcode, words[1], words[2], words[3], opcode == Opcodes.INVOKEINTERFACE);
            } else if (words[0].matches("get.*|put.*")) {
                method.visitFieldInsn(opcode, words[1], words[2], words[3]);
            } else {
                method.visitTypeInsn(opcode, words[1]);
            }
        }

        Label label(String name) {
            return labels.computeIfAbsent(name, unused -> new Label());
        }
    }
}
