import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Who holds which lock, in which frame, and who is deadlocked. */
public class Locks {
    static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final Map<Integer, String> NAMES = new ConcurrentHashMap<>();
    static final Object FIRST = named("first"), SECOND = named("second"), AWAITED = named("awaited");
    static volatile Object sink;

    final Object field = named("field");

    static Object named(String name) {
        Object lock = new Object();
        NAMES.put(System.identityHashCode(lock), name);
        return lock;
    }

    static String name(LockInfo lock) {
        return lock == null ? null : NAMES.getOrDefault(lock.getIdentityHashCode(), lock.getClassName());
    }

    static void say(Object... facts) {
        System.out.println(Arrays.toString(facts));
    }

    static Thread start(String name, Callable<?> body) {
        Thread thread = new Thread(() -> {
            try {
                body.call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Waits until the thread waits for this lock, as it may first do for one of the JDK's. */
    static ThreadInfo awaiting(Thread thread, String lock) throws InterruptedException {
        while (!lock.equals(name(THREADS.getThreadInfo(thread.getId()).getLockInfo()))) {
            Thread.sleep(1);
        }
        return THREADS.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
    }

    static void describe(ThreadInfo info) {
        List<String> held = new ArrayList<>();
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            StackTraceElement frame = monitor.getLockedStackFrame();
            boolean agrees = frame != null && frame.equals(info.getStackTrace()[monitor.getLockedStackDepth()]);
            held.add(name(monitor) + " in " + (agrees ? frame.getMethodName() : null));
        }
        for (LockInfo lock : info.getLockedSynchronizers()) {
            held.add(name(lock));
        }
        Collections.sort(held);
        say(info.getThreadName(), info.getThreadState(), info.getLockOwnerName(), held);
    }

    static synchronized Void outer(Locks locks, Object passed) throws InterruptedException {
        synchronized (FIRST) {
            return locks.middle(passed);
        }
    }

    synchronized Void middle(Object passed) throws InterruptedException {
        synchronized (SECOND) {
            synchronized (field) {
                return inner(passed, 2);
            }
        }
    }

    static Void inner(Object passed, int times) throws InterruptedException {
        synchronized (passed) {
            return times > 1 ? inner(passed, times - 1) : innermost();
        }
    }

    static Void innermost() throws InterruptedException {
        synchronized (named("local")) {
            synchronized (AWAITED) {
                while (true) {
                    AWAITED.wait();
                }
            }
        }
    }

    static Void cross(Object first, Phaser all, Callable<?> second) throws Exception {
        if (first instanceof Lock) {
            ((Lock) first).lock();
            all.arriveAndAwaitAdvance();
            second.call();
        }
        synchronized (first) {
            all.arriveAndAwaitAdvance();
            second.call();
        }
        return null;
    }

    static Void enter(Object monitor) {
        synchronized (monitor) {
            return null;
        }
    }

    static List<String> names(long[] ids) {
        List<String> names = new ArrayList<>();
        for (ThreadInfo info : THREADS.getThreadInfo(ids == null ? new long[0] : ids)) {
            names.add(info.getThreadName());
        }
        Collections.sort(names);
        return names;
    }

    static void held() throws InterruptedException {
        Locks locks = new Locks();
        Object passed = named("passed");
        describe(awaiting(start("nested", () -> outer(locks, passed)), "awaited"));
        describe(awaiting(start("blocked", () -> enter(FIRST)), "first"));
        say(THREADS.findDeadlockedThreads(), THREADS.findMonitorDeadlockedThreads());
    }

    static void deadlocks() throws InterruptedException {
        Object left = named("left"), right = named("right"), mixed = named("mixed");
        ReentrantLock lock = new ReentrantLock();
        Phaser all = new Phaser(4);
        Thread one = start("one", () -> cross(left, all, () -> enter(right)));
        Thread two = start("two", () -> cross(right, all, () -> enter(left)));
        Thread three = start("three", () -> cross(lock, all, () -> enter(mixed)));
        Thread four = start("four", () -> cross(mixed, all, Executors.callable(lock::lock)));
        awaiting(two, "left");
        awaiting(four, ReentrantLock.class.getName() + "$NonfairSync");
        describe(awaiting(one, "right"));
        describe(awaiting(three, "mixed"));
        describe(awaiting(four, ReentrantLock.class.getName() + "$NonfairSync"));
        say(names(THREADS.findDeadlockedThreads()), names(THREADS.findMonitorDeadlockedThreads()));
    }

    static void contention() throws InterruptedException {
        long own = Thread.currentThread().getId();
        say(THREADS.isThreadContentionMonitoringEnabled(), THREADS.getThreadInfo(own).getWaitedTime());
        THREADS.setThreadContentionMonitoringEnabled(true);
        Object monitor = named("contended");
        synchronized (monitor) {
            ThreadInfo before = THREADS.getThreadInfo(own);
            monitor.wait(20);
            Thread.sleep(20);
            ThreadInfo after = THREADS.getThreadInfo(own);
            say(after.getWaitedCount() - before.getWaitedCount(), after.getWaitedTime() - before.getWaitedTime() >= 38,
                    after.getBlockedCount() - before.getBlockedCount());
            Thread blocked = start("contender", () -> enter(monitor));
            awaiting(blocked, "contended");
            Thread.sleep(20);
            ThreadInfo info = THREADS.getThreadInfo(blocked.getId());
            say(info.getBlockedCount() > 0, info.getBlockedTime() >= 19);
        }
    }

    static void allocation() {
        long own = Thread.currentThread().getId(), before = THREADS.getThreadAllocatedBytes(own);
        for (int i = 0; i < 100; i++) {
            sink = new byte[i % 50 == 0 ? 3_000_000 : 1000];
        }
        long spare = THREADS.getThreadAllocatedBytes(own) - before - (2 * 3_000_000 + 98 * 1000);
        say(spare >= 0 && spare < 10_000, THREADS.getThreadAllocatedBytes(1 << 30));
        THREADS.setThreadAllocatedMemoryEnabled(false);
        say(THREADS.getThreadAllocatedBytes(own));
    }

    public static void main(String[] args) throws Exception {
        held();
        deadlocks();
        contention();
        allocation();
    }
}
