// jvm-only
import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** What the platform's beans say, as far as it is the same on any VM. */
public class Management {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static void say(Object... facts) {
        System.out.println(Arrays.toString(facts));
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(it -> it.getCollectionCount()).sum();
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void describe(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
        ThreadInfo info = THREADS.getThreadInfo(thread.getId(), 1);
        say(info.getThreadName(), info.getThreadState(), info.getLockInfo().getClassName(), info.getLockOwnerName(),
                info.getStackTrace()[0].getMethodName(), info.getBlockedCount() + info.getWaitedCount() > 0);
    }

    static void cross(Object first, Object second, CountDownLatch both) {
        synchronized (first) {
            both.countDown();
            while (both.getCount() > 0) {
                Thread.yield();
            }
            synchronized (second) {
                say("not reached");
            }
        }
    }

    static void threads() throws InterruptedException {
        say(THREADS.findMonitorDeadlockedThreads(), THREADS.getThreadInfo(1 << 30), THREADS.getThreadCpuTime(1 << 30));
        long started = THREADS.getTotalStartedThreadCount();
        int live = THREADS.getThreadCount(), daemons = THREADS.getDaemonThreadCount();
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        describe(start("parked", lock::lock), Thread.State.WAITING);
        Object left = new int[0], right = new StringBuilder();
        CountDownLatch both = new CountDownLatch(2);
        Thread one = start("one", () -> cross(left, right, both)), two = start("two", () -> cross(right, left, both));
        while (THREADS.findMonitorDeadlockedThreads() == null) {
            Thread.sleep(1);
        }
        describe(one, Thread.State.BLOCKED);
        describe(two, Thread.State.BLOCKED);
        say(THREADS.findMonitorDeadlockedThreads().length, THREADS.getTotalStartedThreadCount() - started,
                THREADS.getThreadCount() - live, THREADS.getDaemonThreadCount() - daemons);
        say(THREADS.getPeakThreadCount() >= live + 3, THREADS.getAllThreadIds().length == live + 3,
                THREADS.dumpAllThreads(false, false).length == live + 3);
        say(THREADS.getCurrentThreadCpuTime() > 0, THREADS.getCurrentThreadUserTime() >= 0,
                THREADS.getThreadCpuTime(one.getId()) > 0);
    }

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        say(runtime.getPid() == ProcessHandle.current().pid(), runtime.getSpecVersion(), runtime.getManagementSpecVersion(),
                Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 5000,
                runtime.getInputArguments().stream().anyMatch(it -> it.startsWith("-Djava.library.path=")));

        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long before = collections();
        memory.gc();
        say(collections() > before, memory.getHeapMemoryUsage().getUsed() > 0, memory.getNonHeapMemoryUsage().getUsed() > 0);
        say(ManagementFactory.getMemoryPoolMXBeans().stream()
                .allMatch(it -> it.getPeakUsage().getUsed() >= 0 && it.getMemoryManagerNames().length > 0));

        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        say(classes.getLoadedClassCount() > 300, classes.isVerbose());
        var system = (com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        say(system.getName(), system.getAvailableProcessors(), system.getTotalMemorySize(),
                system.getOpenFileDescriptorCount() > 2, system.getProcessCpuTime() > 0);
        threads();
    }
}
