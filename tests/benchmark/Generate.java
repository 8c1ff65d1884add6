import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.commons.ClassRemapper;
import jdk.internal.org.objectweb.asm.commons.Remapper;
import jdk.internal.org.objectweb.asm.tree.ClassNode;
import jdk.internal.org.objectweb.asm.tree.MethodInsnNode;

/**
 * Writes the compiler's inputs for the benchmark into the working folder.
 *
 * <p>edit JAR CLASS: edited.jar, in which each method of that class has gained a call.
 *
 * <p>grow JAR: input-N.jar, with N copies of the JAR's classes; method-N.jar, whose methods have N
 * times one length; and least.jar, which shows the fixed costs. N is 1 and 10.
 *
 * <p>many JAR METHODS: the folder many, with copies of the JAR that have at least so many methods.
 */
class Generate {
    /** Ten times as many come near to the longest method that a class file can hold. */
    static final int STATEMENTS = 180;
    static final int LONG_METHODS = 20;
    static final String[] STATEMENT_KINDS = {
        "for (int i = #; i < numbers.length; i++) sum += numbers[i] ^ count;",
        "if (sum % # == 1) count += text.length(); else text = text.trim();",
        "list.add(new StringBuilder(text).append(sum * #));",
        "try { sum += Integer.parseInt(text, count); } catch (RuntimeException e) { count = #; }",
        "if (list.get(#) instanceof String found) text = found;",
        "numbers[sum & #] = Math.max(count, numbers[#]);",
    };

    public static void main(String[] args) throws IOException {
        Map<String, byte[]> files = read(args[1]);
        if (args[0].equals("edit")) {
            files.put(args[2], edited(files.get(args[2])));
            write("edited.jar", files);
            return;
        }
        files.keySet().removeIf(name -> !name.endsWith(".class") || name.startsWith("META-INF/"));
        if (args[0].equals("many")) {
            Files.createDirectory(Path.of("many"));
            long each = files.values().stream().mapToLong(Generate::methodsWithCode).sum();
            for (int copy = 0; copy * each < Integer.parseInt(args[2]); copy++) {
                write("many/" + copy + ".jar", copy(files, copy));
            }
            return;
        }
        for (int times : new int[] {1, 10}) {
            write("input-" + times + ".jar", copies(files, times));
            write("method-" + times + ".jar", copies(classWith(STATEMENTS * times), LONG_METHODS));
        }
        write("least.jar", classWith(STATEMENT_KINDS.length));
    }

    static ClassNode parse(byte[] bytes) {
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, 0);
        return node;
    }

    static long methodsWithCode(byte[] bytes) {
        return parse(bytes).methods.stream().filter(method -> method.instructions.size() > 0).count();
    }

    static byte[] edited(byte[] bytes) {
        ClassNode node = parse(bytes);
        node.methods.stream().filter(method -> method.instructions.size() > 0).forEach(method ->
                method.instructions.insert(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Thread", "yield", "()V")));
        ClassWriter writer = new ClassWriter(0);
        node.accept(writer);
        return writer.toByteArray();
    }

    static Map<String, byte[]> classWith(int statements) throws IOException {
        StringBuilder source = new StringBuilder("class Work { int count; ");
        source.append("int work(int sum, int[] numbers, String text, java.util.List<Object> list) {\n");
        for (int i = 0; i < statements; i++) {
            source.append(STATEMENT_KINDS[i % STATEMENT_KINDS.length].replace("#", Integer.toString(200 + i)));
            source.append('\n');
        }
        Files.writeString(Path.of("Work.java"), source.append("return sum; } }"));
        if (com.sun.tools.javac.Main.compile(new String[] {"-proc:none", "Work.java"}) != 0) {
            System.exit(1);
        }
        return Map.of("Work.class", Files.readAllBytes(Path.of("Work.class")));
    }

    static Map<String, byte[]> copies(Map<String, byte[]> classes, int count) {
        Map<String, byte[]> copies = new TreeMap<>();
        for (int copy = 0; copy < count; copy++) {
            copies.putAll(copy(classes, copy));
        }
        return copies;
    }

    /** Each copy has packages of its own, and refers to its own classes. */
    static Map<String, byte[]> copy(Map<String, byte[]> classes, int number) {
        String prefix = "copy" + number + "/";
        Remapper renamer = new Remapper() {
            @Override
            public String map(String name) {
                return classes.containsKey(name + ".class") ? prefix + name : name;
            }
        };
        Map<String, byte[]> copy = new TreeMap<>();
        classes.forEach((name, bytes) -> {
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(bytes).accept(new ClassRemapper(writer, renamer), 0);
            copy.put(prefix + name, writer.toByteArray());
        });
        return copy;
    }

    static Map<String, byte[]> read(String path) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        try (ZipFile jar = new ZipFile(path)) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                files.put(entry.getName(), jar.getInputStream(entry).readAllBytes());
            }
        }
        return files;
    }

    static void write(String path, Map<String, byte[]> files) throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(Path.of(path)))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                jar.putNextEntry(new ZipEntry(file.getKey()));
                jar.write(file.getValue());
            }
        }
    }
}
