import java.nio.file.Files;
import java.nio.file.Paths;

/** Has a hot method and a long loop, and prints its mappings that can be run if it is given an argument. */
public class Hot {
    interface Step { int next(int value); }
    static class Twice implements Step { public int next(int value) { return 2 * value + 1; } }

    static int once() { return 3; }
    static int often(Step step, int value) { return step.next(value) % 1009; }

    public static void main(String[] args) throws Exception {
        Step step = new Twice();
        int value = once();
        for (int turn = 0; turn < 100_000; turn++) value = often(step, value);
        System.out.println(value);
        if (args.length > 0) {
            for (String line : Files.readAllLines(Paths.get("/proc/self/maps"))) {
                if (line.split(" ")[1].contains("x")) System.out.println(line);
            }
        }
    }
}
