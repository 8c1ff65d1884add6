import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/**
 * CLASSES HOT THREADS: loads, runs and drops so many classes, of which one in HOT runs long enough for
 * the JIT. Half have a loader of their own, and half are hidden. After each tenth of them it prints the
 * seconds that those took, and the process's peak memory so far in megabytes.
 */
public class Churn {
    public static class Script implements IntUnaryOperator {
        static final int[] TABLE = {3, 1, 4, 1};

        public int applyAsInt(int turn) { return TABLE[turn & 3] + "script".length(); }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static void run(byte[] file, int number, int turns) {
        try {
            Class<?> type = number % 2 == 0 ? new Loader().define(file) : MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
            IntUnaryOperator script = (IntUnaryOperator) type.getConstructor().newInstance();
            int sum = 0;
            for (int turn = 0; turn < turns; turn++) sum += script.applyAsInt(turn);
            if (sum != turns / 4 * 33) throw new AssertionError(sum);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static double peakMegabytes() throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(it -> it.startsWith("VmHWM")).findAny().get();
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6;
    }

    public static void main(String[] args) throws Exception {
        int classes = Integer.parseInt(args[0]), hot = Integer.parseInt(args[1]);
        Thread[] threads = new Thread[Integer.parseInt(args[2])];
        byte[] file = Churn.class.getResourceAsStream("Churn$Script.class").readAllBytes();
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
        for (int tenth = 0; tenth < 10; tenth++) {
            long start = System.nanoTime();
            for (int index = 0; index < threads.length; index++) {
                threads[index] = new Thread(() -> {
                    for (int number = 0; number < classes / 10 / threads.length; number++) run(file, number, number % hot == 0 ? 1000 : 4);
                });
                threads[index].start();
            }
            for (Thread thread : threads) thread.join();
            System.out.println((System.nanoTime() - start) / 1e9 + " " + peakMegabytes());
        }
    }
}
