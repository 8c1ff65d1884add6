package dalvik.system;

import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import oatmill.android.Archives;

/**
 * Loads classes of either bytecode from DEX files, APKs, JARs, folders and buffers.
 *
 * <p>A DEX program waits for this class to start, so it does without lambdas.
 */
public class BaseDexClassLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final List<File> files;
    private final int bufferCount;
    private final List<File> libraryFolders;
    /** What could not be opened, which is told only when a class is missing. */
    private final String[] problems;
    private final Map<String, ProtectionDomain> domains = new HashMap<>();
    private volatile URLClassLoader resources;

    /** Both paths are lists with colons. {@code optimizedDirectory} has no effect, as on Android 8. */
    public BaseDexClassLoader(String dexPath, File optimizedDirectory, String librarySearchPath, ClassLoader parent) {
        this(split(Objects.requireNonNull(dexPath, "dexPath == null")), new byte[0][], librarySearchPath, parent);
    }

    BaseDexClassLoader(ByteBuffer[] buffers, String librarySearchPath, ClassLoader parent) {
        this(List.of(), copy(Objects.requireNonNull(buffers, "dexFiles == null")), librarySearchPath, parent);
    }

    private BaseDexClassLoader(List<File> files, byte[][] buffers, String librarySearchPath, ClassLoader parent) {
        // Android's boot loader has packages, such as java.sql, that the JDK leaves to its platform loader.
        super(parent == null ? getPlatformClassLoader() : parent);
        this.files = files;
        bufferCount = buffers.length;
        libraryFolders = split(librarySearchPath);
        libraryFolders.addAll(split(System.getProperty("java.library.path")));
        String[] paths = new String[files.size()];
        for (int i = 0; i < paths.length; i++) {
            paths[i] = files.get(i).getPath();
        }
        problems = open(paths, buffers);
    }

    /** Lists the classes, and says what is wrong with any file or buffer. */
    private native String[] open(String[] paths, byte[][] buffers);

    /** The file or folder that has a class, or null. */
    private native String locate(String name);

    private native Class<?> define(String name, ProtectionDomain domain) throws ClassNotFoundException;

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String location = name.indexOf('/') < 0 ? locate(name) : null;
        if (location != null) {
            try {
                return define(name, domainOf(location));
            } catch (NoClassDefFoundError noSupertype) {
                throw new ClassNotFoundException(name + " lacks a supertype: " + noSupertype.getMessage(), noSupertype);
            }
        }
        var missing = new ClassNotFoundException("Didn't find class \"" + name + "\" on path: " + describePath());
        for (String problem : problems) {
            missing.addSuppressed(new IOException(problem));
        }
        throw missing;
    }

    @Override
    protected URL findResource(String name) {
        return resources().findResource(name);
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        return resources().findResources(name);
    }

    /** Looks in the library search path, in {@code java.library.path}, and then within the APKs. */
    @Override
    public String findLibrary(String name) {
        for (File folder : libraryFolders) {
            File library = new File(folder, System.mapLibraryName(name));
            if (library.isFile()) {
                return library.getPath();
            }
        }
        for (File file : files) {
            String copy = Archives.extractLibrary(file, System.mapLibraryName(name));
            if (copy != null) {
                return copy;
            }
        }
        return null;
    }

    @Override
    public String toString() {
        return getClass().getName() + "[" + describePath() + "]";
    }

    private String describePath() {
        var parts = new StringJoiner(", ", "[", "]");
        for (File file : files) {
            String kind = file.isDirectory() ? "directory" : file.getName().endsWith(".dex") ? "dex file" : "zip file";
            parts.add(kind + " \"" + file + "\"");
        }
        for (int i = 0; i < bufferCount; i++) {
            parts.add("dex file \"InMemoryDexFile\"");
        }
        return "DexPathList[" + parts + ",nativeLibraryDirectories=" + libraryFolders + "]";
    }

    private ProtectionDomain domainOf(String location) {
        synchronized (domains) {
            ProtectionDomain domain = domains.get(location);
            if (domain == null) {
                URL url = bufferCount == 0 ? urlOf(new File(location)) : null;
                domain = new ProtectionDomain(new CodeSource(url, (CodeSigner[]) null), null, this, null);
                domains.put(location, domain);
            }
            return domain;
        }
    }

    /** The JDK finds resources for us. It passes over files that are no archives. */
    private URLClassLoader resources() {
        if (resources == null) {
            URL[] urls = new URL[files.size()];
            for (int i = 0; i < urls.length; i++) {
                urls[i] = urlOf(files.get(i));
            }
            resources = new URLClassLoader(urls, null);
        }
        return resources;
    }

    private static URL urlOf(File file) {
        try {
            return file.toURI().toURL();
        } catch (MalformedURLException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static List<File> split(String path) {
        var files = new ArrayList<File>();
        for (String part : Objects.requireNonNullElse(path, "").split(File.pathSeparator)) {
            if (!part.isEmpty()) {
                files.add(new File(part).getAbsoluteFile());
            }
        }
        return files;
    }

    private static byte[][] copy(ByteBuffer[] buffers) {
        byte[][] copies = new byte[buffers.length][];
        for (int i = 0; i < copies.length; i++) {
            copies[i] = new byte[buffers[i].remaining()];
            buffers[i].duplicate().get(copies[i]);
        }
        return copies;
    }
}
