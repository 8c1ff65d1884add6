/** Shares the process with a library that has its own use for signals and for floating point. */
public class Sharing {
    static Sharing nothing;
    static volatile double one = 1, three = 3;
    int field;

    static native void installHandler(boolean passesOn);

    /** Whether the library's handler has rescued it from a fault of its own. */
    static native boolean fault();

    /** It ends the process if the library's destructor has run. */
    static native void work();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("sharing");
        for (String step : args) {
            switch (step) {
                case "install" -> installHandler(false);
                case "install-and-pass-on" -> installHandler(true);
                case "fault" -> System.out.println(fault() ? "rescued" : "no fault");
                case "null" -> readNull();
                case "divide" -> System.out.println(Double.toHexString(one / three));
                case "terminate" -> terminate();
                case "leave-a-daemon" -> leaveADaemon();
                case "exit" -> System.exit(0);
                case "gc" -> System.gc();
                default -> throw new AssertionError(step);
            }
        }
    }

    static void readNull() {
        try {
            read();
        } catch (NullPointerException e) {
            System.out.println("null");
        }
    }

    /** It calls itself so as to have a frame of its own, in which the check is a fault. */
    static int read() {
        return nothing.field == 0 ? 0 : read() + read();
    }

    static void leaveADaemon() {
        Thread daemon = new Thread(() -> {
            while (true) work();
        });
        daemon.setDaemon(true);
        daemon.start();
    }

    static void terminate() throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        sun.misc.Signal.raise(new sun.misc.Signal("TERM"));
        Thread.sleep(60_000);
    }
}
