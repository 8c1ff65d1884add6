package android.app;

/** Where code that has been given no context finds one, as on Android. */
public final class ActivityThread {
    private static final Application APPLICATION = new Application();

    private ActivityThread() {}

    public static Application currentApplication() {
        return APPLICATION;
    }
}
