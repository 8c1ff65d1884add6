import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** java.util.concurrent, which rests on parking and atomics. */
public class Concurrent {
    static int guarded;

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        Map<Integer, Integer> counts = new ConcurrentHashMap<>();
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(4);
        CyclicBarrier barrier = new CyclicBarrier(4);
        LongAdder adder = new LongAdder();
        Lock lock = new ReentrantLock(true);
        List<Future<Integer>> results = new ArrayList<>();
        for (int t = 0; t < 4; t++) {
            results.add(pool.submit(() -> {
                int arrival = barrier.await();
                for (int i = 0; i < 200; i++) {
                    counts.merge(i % 5, 1, Integer::sum);
                    adder.add(i);
                    lock.lock();
                    guarded++;
                    lock.unlock();
                    queue.put(i);
                }
                return arrival;
            }));
        }
        int sum = 0;
        for (int i = 0; i < 800; i++) sum += queue.take();
        for (Future<Integer> result : results) sum += result.get();
        System.out.println(sum + " " + adder + " " + guarded + " " + new TreeMap<>(counts));

        Future<Integer> stuck = pool.submit(queue::take);
        try {
            stuck.get(5, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            System.out.println(e);
        }
        pool.shutdownNow();
        System.out.println(pool.awaitTermination(1, TimeUnit.MINUTES));

        System.out.println(IntStream.range(0, 2000).parallel().boxed().mapToLong(i -> i * i).sum());
        System.out.println(CompletableFuture.supplyAsync(() -> 6).thenApplyAsync(i -> i * 7).get());
    }
}
