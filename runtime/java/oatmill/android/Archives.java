package oatmill.android;

import android.os.Build;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Looks into the parts of a class path. */
public final class Archives {
    public interface Visitor {
        void visit(String name, InputStream content) throws IOException;
    }

    private Archives() {}

    /** Visits the files within a folder of an archive, by the rest of their names. Any other file has none. */
    public static void each(File archive, String folder, Visitor visitor) throws IOException {
        ZipFile zip;
        try {
            zip = new ZipFile(archive);
        } catch (IOException noArchive) {
            return;
        }
        try (zip) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().startsWith(folder) && !entry.isDirectory()) {
                    try (InputStream content = zip.getInputStream(entry)) {
                        visitor.visit(entry.getName().substring(folder.length()), content);
                    }
                }
            }
        }
    }

    /** The path of a copy of an APK's library for this processor, which lasts as long as the process, or null. */
    public static String extractLibrary(File apk, String fileName) {
        var copies = new ArrayList<String>();
        try {
            each(apk, "lib/" + Build.CPU_ABI + "/", (name, content) -> {
                if (name.equals(fileName)) {
                    Path folder = Files.createTempDirectory("oatmill-"), copy = folder.resolve("library.so");
                    folder.toFile().deleteOnExit();
                    copy.toFile().deleteOnExit();
                    Files.copy(content, copy);
                    copies.add(copy.toString());
                }
            });
        } catch (IOException e) {
            throw new UnsatisfiedLinkError("cannot copy " + fileName + " out of " + apk + ": " + e);
        }
        return copies.isEmpty() ? null : copies.get(0);
    }
}
