import java.util.Arrays;
import java.util.TreeSet;

/** Names, groups, uncaught exceptions, and the order in which a program ends. */
public class Lifecycle {
    static volatile boolean isSpinning;

    static void spin() {
        while (true) isSpinning = true;
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main + " " + main.getId() + " " + main.getThreadGroup().getParent());
        main.setName("renamed to something long");

        Thread failing = new Thread(() -> { throw new IllegalStateException("lost"); }, "failing");
        failing.setUncaughtExceptionHandler((t, e) -> System.out.println(t.getName() + " " + t.getThreadGroup() + " " + e));
        System.out.println(failing.getState());
        failing.start();
        failing.join();
        System.out.println(failing.getThreadGroup() + " " + failing.getStackTrace().length);
        try {
            failing.start();
        } catch (IllegalThreadStateException e) {
            System.out.println(e);
        }

        Thread daemon = new Thread(Lifecycle::spin, "spinner");
        daemon.setDaemon(true);
        daemon.start();
        while (!isSpinning) Thread.yield();
        System.gc();
        System.out.println(daemon.getStackTrace()[0].getMethodName());
        TreeSet<String> names = new TreeSet<>();
        for (Thread thread : Thread.getAllStackTraces().keySet()) names.add(thread.getName());
        System.out.println(names.containsAll(Arrays.asList("spinner", main.getName())));

        for (int i = 0; i < 100; i++) new Thread(() -> {}).start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.out.println("outlived " + main.getState());
        }).start();
        Thread.setDefaultUncaughtExceptionHandler((t, e) -> System.out.println(t + " " + e));
        throw new Error("from main");
    }
}
