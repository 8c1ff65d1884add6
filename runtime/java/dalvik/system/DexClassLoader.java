package dalvik.system;

/** Loads classes from files that are no part of the program. */
public class DexClassLoader extends BaseDexClassLoader {
    static {
        registerAsParallelCapable();
    }

    /** {@code optimizedDirectory} has no effect, as on Android 8. */
    public DexClassLoader(String dexPath, String optimizedDirectory, String librarySearchPath, ClassLoader parent) {
        super(dexPath, null, librarySearchPath, parent);
    }
}
