import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** FOLDER: compiles its sources again and again, as a build server does. */
public class Javac {
    public static void main(String[] args) throws IOException {
        List<String> words = new ArrayList<>(List.of("-proc:none", "-d", "out"));
        files(args[0], ".java").forEach(source -> words.add(source.toString()));
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 5); round < rounds; round++) {
            if (com.sun.tools.javac.Main.compile(words.toArray(String[]::new)) != 0) {
                System.exit(1);
            }
            for (Path file : files("out", ".class")) {
                checksum = checksum * 31 + Arrays.hashCode(Files.readAllBytes(file));
            }
        }
        System.out.println(checksum);
    }

    static List<Path> files(String folder, String ending) throws IOException {
        try (Stream<Path> files = Files.list(Path.of(folder))) {
            return files.filter(file -> file.toString().endsWith(ending)).sorted().toList();
        }
    }
}
