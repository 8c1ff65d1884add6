import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/**
 * Runs a compiler for each line of its input, and prints whether that succeeded. A line has the
 * language, a file for the messages and then the arguments, with tabs between them.
 */
class Builder {
    public static void main(String[] args) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String request; (request = requests.readLine()) != null; ) {
            String[] words = request.split("\t");
            try (PrintWriter log = new PrintWriter(words[1])) {
                answers.println(compile(words[0], log, Arrays.copyOfRange(words, 2, words.length)));
            }
        }
    }

    static boolean compile(String language, PrintWriter log, String[] args) {
        try {
            return switch (language) {
                case "jasm" -> new org.openjdk.asmtools.jasm.Main(log, language).compile(args);
                case "jcod" -> new org.openjdk.asmtools.jcoder.Main(log, language).compile(args);
                default -> ToolProvider.findFirst("javac").orElseThrow().run(log, log, args) == 0;
            };
        } catch (RuntimeException failure) {
            failure.printStackTrace(log);
            return false;
        }
    }
}
