// jvm-only
// ways: compiled interpreted stress
// args: -XX:+UseSerialGC -Xmx64m -Xmn4m
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** Pools, their thresholds, and what listeners are told. */
public class Memory {
    static final int LARGE = 8 << 20;
    static final BlockingQueue<Notification> RECEIVED = new LinkedBlockingQueue<>();
    static final NotificationListener LISTENER = (notification, handback) -> RECEIVED.add(notification);
    static volatile Object kept;

    static void say(Object... facts) {
        System.out.println(Arrays.toString(facts));
    }

    static CompositeData next(String type) throws InterruptedException {
        Notification notification = RECEIVED.poll(1, TimeUnit.MINUTES);
        return notification.getType().equals(type) ? (CompositeData) notification.getUserData() : next(type);
    }

    static void collections(MemoryPoolMXBean old) throws Exception {
        var full = ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class).stream()
                .filter(it -> it.getName().equals(old.getMemoryManagerNames()[0])).findAny().get();
        ((NotificationEmitter) full).addNotificationListener(LISTENER, null, null);
        long count = full.getCollectionCount(), start = ManagementFactory.getRuntimeMXBean().getUptime();
        kept = new byte[LARGE];
        kept = null;
        System.gc();
        GarbageCollectionNotificationInfo told;
        do {
            told = GarbageCollectionNotificationInfo.from(next(GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION));
        } while (told.getGcCause().equals("Allocation Failure"));
        ((NotificationEmitter) full).removeNotificationListener(LISTENER);
        GcInfo info = told.getGcInfo();
        say(told.getGcName().equals(full.getName()), told.getGcAction(), told.getGcCause(), info.getId() > count,
                info.getStartTime() <= info.getEndTime(), info.getEndTime() > start - 1000, info.get("GcThreadCount"));
        say(info.getMemoryUsageAfterGc().size() == ManagementFactory.getMemoryPoolMXBeans().size(),
                info.getMemoryUsageAfterGc().get(old.getName()).getUsed() < LARGE, old.getPeakUsage().getUsed() >= LARGE,
                full.getLastGcInfo().getId() >= info.getId());
        old.resetPeakUsage();
        say(old.getPeakUsage().getUsed() < LARGE);
    }

    static void thresholds(MemoryPoolMXBean old) throws Exception {
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener(LISTENER, null, null);
        old.setUsageThreshold(LARGE);
        for (int round = 0; round < 2; round++) {
            kept = new byte[LARGE];
            var info = MemoryNotificationInfo.from(next(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED));
            say(info.getPoolName(), info.getCount(), info.getUsage().getUsed() >= LARGE, old.isUsageThresholdExceeded());
            kept = null;
            System.gc();
            while (old.isUsageThresholdExceeded()) {
                Thread.sleep(1);
            }
        }
        old.setUsageThreshold(0);
        old.setCollectionUsageThreshold(LARGE);
        kept = new byte[LARGE];
        System.gc();
        var info = MemoryNotificationInfo.from(next(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED));
        say(info.getPoolName(), info.getCount(), old.getCollectionUsage().getUsed() >= LARGE, old.isCollectionUsageThresholdExceeded());
        old.setCollectionUsageThreshold(0);
    }

    public static void main(String[] args) throws Exception {
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(it -> it.getName().equals("Tenured Gen")).findAny().get();
        ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(it -> it.getType() == MemoryType.HEAP || it.getName().equals("Metaspace"))
                .map(it -> Arrays.asList(it.getName(), it.isUsageThresholdSupported(), it.isCollectionUsageThresholdSupported(),
                        it.getCollectionUsage() != null, it.getMemoryManagerNames().length).toString())
                .sorted().forEach(System.out::println);
        collections(old);
        thresholds(old);
    }
}
