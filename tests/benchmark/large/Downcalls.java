import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Prints the nanoseconds of one call of C's `abs`, once that has warmed up. */
public class Downcalls {
    static final int CALLS = 10_000_000;
    static final MethodHandle ABS = Linker.nativeLinker().downcallHandle(
        Linker.nativeLinker().defaultLookup().findOrThrow("abs"), FunctionDescriptor.of(JAVA_INT, JAVA_INT));

    static long sum() throws Throwable {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) sum += (int) ABS.invokeExact(-i);
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 15; round++) {
            long start = System.nanoTime();
            if (sum() != (long) CALLS * (CALLS - 1) / 2) throw new AssertionError();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(best / (double) CALLS);
    }
}
