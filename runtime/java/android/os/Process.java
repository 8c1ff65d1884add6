package android.os;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** This process and its threads. A thread's priority is remembered, and changes no scheduling. */
public class Process {
    public static final int THREAD_PRIORITY_DEFAULT = 0;
    public static final int THREAD_PRIORITY_BACKGROUND = 10;
    public static final int FIRST_APPLICATION_UID = 10000;

    private static final Map<Integer, Integer> PRIORITIES = new ConcurrentHashMap<>();

    public static int myPid() {
        return (int) ProcessHandle.current().pid();
    }

    public static int myTid() {
        return (int) Thread.currentThread().getId();
    }

    public static int myUid() {
        return FIRST_APPLICATION_UID;
    }

    public static boolean is64Bit() {
        return true;
    }

    public static void setThreadPriority(int priority) {
        setThreadPriority(myTid(), priority);
    }

    public static void setThreadPriority(int thread, int priority) {
        PRIORITIES.put(thread, priority);
    }

    public static int getThreadPriority(int thread) {
        return PRIORITIES.getOrDefault(thread == 0 ? myTid() : thread, THREAD_PRIORITY_DEFAULT);
    }
}
