package android.os;

/** Marks for the system's tracer, which is never on. */
public final class Trace {
    private Trace() {}

    public static boolean isEnabled() {
        return false;
    }

    public static void beginSection(String name) {}

    public static void endSection() {}
}
