// jvm-only
// releases: 21 25
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Virtual threads do all that they do on continuations, and stay out of the lists of threads. */
public class VirtualThreads {
    static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();
    static volatile boolean isReleased;
    static int count;

    static void describe() {
        Thread self = Thread.currentThread();
        System.out.println(self.isVirtual() + " " + self.isDaemon() + " '" + self.getName() + "' "
            + self.getThreadGroup().getName() + " " + self.getPriority() + " " + INHERITED.get());
        System.out.println(StackWalker.getInstance().walk(frames -> frames.findFirst()).get().getMethodName());
    }

    static void parkUntilReleased() {
        while (!isReleased) LockSupport.park();
    }

    static void sleepUntilInterrupted() {
        try {
            Thread.sleep(Duration.ofHours(1));
        } catch (InterruptedException e) {
            System.out.println("interrupted " + Thread.currentThread().isInterrupted());
        }
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(0, 200_000);
    }

    static synchronized int next() {
        return ++count;
    }

    public static void main(String[] args) throws Exception {
        INHERITED.set("from main");
        Thread.startVirtualThread(VirtualThreads::describe).join();
        Thread.ofVirtual().name("worker-", 7).inheritInheritableThreadLocals(false).start(VirtualThreads::describe).join();
        Thread.ofPlatform().name("platform").daemon().priority(3).start(VirtualThreads::describe).join();

        Thread parked = Thread.ofVirtual().unstarted(VirtualThreads::parkUntilReleased);
        System.out.println(parked.getState() + " " + (parked.threadId() > Thread.currentThread().threadId()));
        parked.start();
        await(parked, Thread.State.WAITING);
        System.out.println(Arrays.stream(parked.getStackTrace()).anyMatch(it -> it.getMethodName().equals("parkUntilReleased")));
        System.out.println(Thread.getAllStackTraces().containsKey(parked) + " " + parked.join(Duration.ofMillis(1)));
        isReleased = true;
        LockSupport.unpark(parked);
        parked.join();
        System.out.println(parked.getState() + " " + parked.isAlive() + " " + parked.getStackTrace().length);

        Thread sleeper = Thread.startVirtualThread(VirtualThreads::sleepUntilInterrupted);
        await(sleeper, Thread.State.TIMED_WAITING);
        sleeper.interrupt();
        sleeper.join();

        Thread.ofVirtual().uncaughtExceptionHandler((thread, e) -> System.out.println(thread.isVirtual() + " " + e))
            .start(() -> { throw new IllegalStateException("lost"); }).join();

        CyclicBarrier allAlive = new CyclicBarrier(200);
        Callable<Integer> task = () -> {
            allAlive.await();
            Thread.yield();
            return next();
        };
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> results = executor.invokeAll(IntStream.range(0, 200).mapToObj(i -> task).toList());
            System.out.println(results.stream().mapToInt(Future::resultNow).summaryStatistics());
        }
        // It does not keep the process alive.
        Thread.startVirtualThread(VirtualThreads::sleepUntilInterrupted);
    }
}
