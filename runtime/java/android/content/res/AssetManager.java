package android.content.res;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Objects;
import oatmill.android.Archives;

/** The files under {@code assets} on the class path. */
public final class AssetManager implements AutoCloseable {
    public static final int ACCESS_UNKNOWN = 0, ACCESS_RANDOM = 1, ACCESS_STREAMING = 2, ACCESS_BUFFER = 3;

    public InputStream open(String name) throws IOException {
        try (InputStream asset = ClassLoader.getSystemResourceAsStream("assets/" + name)) {
            if (asset == null) {
                throw new FileNotFoundException(name);
            }
            // Apps rely on one read to give all that is available.
            return new ByteArrayInputStream(asset.readAllBytes());
        }
    }

    public InputStream open(String name, int access) throws IOException {
        return open(name);
    }

    public String[] list(String folder) throws IOException {
        String prefix = ("assets/" + folder + "/").replaceAll("/+", "/");
        var names = new java.util.TreeSet<String>();
        for (String part : System.getProperty("java.class.path").split(File.pathSeparator)) {
            names.addAll(Arrays.asList(Objects.requireNonNullElse(new File(part, prefix).list(), new String[0])));
            Archives.each(new File(part), prefix, (name, content) -> names.add(name.split("/")[0]));
        }
        return names.toArray(String[]::new);
    }

    @Override
    public void close() {}
}
