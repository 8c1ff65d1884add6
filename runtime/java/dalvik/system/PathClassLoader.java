package dalvik.system;

/** Loads classes from a list of files and folders. One is the system class loader of a DEX program. */
public class PathClassLoader extends BaseDexClassLoader {
    static {
        registerAsParallelCapable();
    }

    public PathClassLoader(String dexPath, ClassLoader parent) {
        this(dexPath, null, parent);
    }

    public PathClassLoader(String dexPath, String librarySearchPath, ClassLoader parent) {
        super(dexPath, null, librarySearchPath, parent);
    }
}
