import java.io.*;
import java.util.concurrent.TimeUnit;

/** Child processes: their streams, environment and ends. */
public class Processes {
    public static void main(String[] args) throws Exception {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", "read line; echo $line $WORD >&2; exit 3");
        builder.redirectErrorStream(true).environment().put("WORD", "world");
        Process shell = builder.start();
        try (PrintStream in = new PrintStream(shell.getOutputStream())) {
            in.println("hello");
        }
        System.out.println(new BufferedReader(new InputStreamReader(shell.getInputStream())).readLine());
        System.out.println(shell.waitFor());

        Process sleeper = new ProcessBuilder("sleep", "30").start();
        System.out.println(sleeper.waitFor(10, TimeUnit.MILLISECONDS));
        System.out.println(sleeper.destroyForcibly().waitFor());
        try {
            new ProcessBuilder("/no/such/program").start();
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
    }
}
