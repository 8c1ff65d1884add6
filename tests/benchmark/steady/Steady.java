import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Repeats a job in one process until its time has settled, and prints `milliseconds checksum`.
 * `java Steady CLASS ARGS...` repeats that class's main. A script calls `repeat` itself.
 */
public class Steady {
    static final long WINDOW_NANOS = 700_000_000;
    static final int LEAST_RUNS = 3, MOST_WINDOWS = Integer.getInteger("windows", 30);
    /** It has settled once so many windows in a row have failed to gain so much on the best. */
    static final int PATIENCE = 3;
    static final double GAIN = 0.03;

    public static void main(String[] args) throws Exception {
        Method main = Class.forName(args[0]).getMethod("main", String[].class);
        Object rest = Arrays.copyOfRange(args, 1, args.length);
        PrintStream out = System.out;
        repeat(() -> {
            ByteArrayOutputStream printed = new ByteArrayOutputStream();
            System.setOut(new PrintStream(printed));
            main.invoke(null, rest);
            System.setOut(out);
            return printed.toString().hashCode();
        });
    }

    /** The time is the median of the best window. */
    public static void repeat(Callable<?> job) throws Exception {
        Object checksum = job.call();
        double best = Double.MAX_VALUE;
        for (int window = 0, idle = 0; idle < PATIENCE && window < MOST_WINDOWS; window++) {
            double median = window(job);
            idle = median < best * (1 - GAIN) ? 0 : idle + 1;
            best = Math.min(best, median);
        }
        System.out.println(best / 1e6 + " " + checksum);
    }

    static long window(Callable<?> job) throws Exception {
        List<Long> times = new ArrayList<>();
        for (long end = System.nanoTime() + WINDOW_NANOS; times.size() < LEAST_RUNS || System.nanoTime() < end; ) {
            long start = System.nanoTime();
            job.call();
            times.add(System.nanoTime() - start);
        }
        Collections.sort(times);
        return times.get(times.size() / 2);
    }
}
