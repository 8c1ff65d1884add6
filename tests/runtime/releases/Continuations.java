// jvm-only
// releases: 21 25
// args: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// args: -XX:ParallelGCThreads=3
import java.lang.ref.WeakReference;
import java.util.*;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Frames keep their values while they are off the stack, whatever ran them and wherever they go on. */
public class Continuations {
    static final ContinuationScope SCOPE = new ContinuationScope("test");

    static long descend(int depth, double real, String text) {
        int[] own = {depth};
        if (depth % 7 == 0) Continuation.yield(SCOPE);
        long below = depth == 0 ? 0 : descend(depth - 1, real / 2, text + depth % 10);
        if (depth % 5 == 0) Continuation.yield(SCOPE);
        return below * 31 + own[0] + (long) (real * 1000) + text.hashCode();
    }

    static void throwFrom(int depth) {
        try {
            if (depth > 0) throwFrom(depth - 1);
            Continuation.yield(SCOPE);
            throw new IllegalStateException("from " + depth);
        } finally {
            if (depth % 3 == 1) Continuation.yield(SCOPE);
        }
    }

    static int finish(Runnable body) {
        Continuation continuation = new Continuation(SCOPE, body);
        int runs = 0;
        for (; !continuation.isDone(); runs++) continuation.run();
        return runs;
    }

    static void interleave() throws InterruptedException {
        long[] results = new long[12];
        Deque<Continuation> ready = new ArrayDeque<>();
        for (int i = 0; i < results.length; i++) {
            int index = i;
            ready.add(new Continuation(SCOPE, () -> results[index] = descend(20 + index * 9, index, "c")));
        }
        Runnable round = () -> {
            ready.forEach(Continuation::run);
            ready.removeIf(Continuation::isDone);
        };
        for (int turn = 0; !ready.isEmpty(); turn++) {
            Thread carrier = new Thread(round);
            carrier.start();
            carrier.join();
            if (turn % 16 == 0) System.gc();
        }
        System.out.println(Arrays.toString(results));
    }

    static void loop() {
        long sum = 0;
        Object kept = List.of("kept");
        for (int i = 0; i < 30_000; i++) {
            sum += i ^ kept.hashCode();
            if (i % 100 == 0) Continuation.yield(SCOPE);
        }
        System.out.println(sum + " " + kept);
    }

    static void pinned() {
        Continuation.pin();
        try {
            Continuation.yield(SCOPE);
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
        Continuation.unpin();
        Continuation.yield(SCOPE);
    }

    static class Initialized {
        static {
            try {
                Continuation.yield(SCOPE);
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    static void abandon() {
        WeakReference<?>[] held = new WeakReference<?>[1];
        Continuation parked = new Continuation(SCOPE, () -> {
            Object local = new StringBuilder("local");
            held[0] = new WeakReference<>(local);
            Continuation.yield(SCOPE);
            System.out.println(local);
        });
        parked.run();
        System.gc();
        System.out.println(held[0].get() + " " + Arrays.stream(parked.getStackTrace()).map(it -> it.getMethodName().split("\\$")[0]).toList());
        parked = null;
        System.gc();
        System.out.println(held[0].get());
    }

    public static void main(String[] args) throws Exception {
        interleave();
        System.out.println(finish(Continuations::loop));
        System.out.println(finish(() -> {
            try {
                throwFrom(8);
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage() + " " + Arrays.stream(e.getStackTrace()).filter(it -> it.getMethodName().equals("throwFrom")).count());
            }
        }));
        System.out.println(finish(Continuations::pinned) + " " + finish(Initialized::new));
        System.out.println(finish(() -> {
            System.out.println(finish(() -> descend(10, 1, "inner")));
            Continuation.yield(SCOPE);
        }));
        abandon();
    }
}
