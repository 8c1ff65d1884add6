package android.app;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Reads the name of the app's package from its compiled {@code AndroidManifest.xml}, which is a row of chunks. */
final class BinaryManifest {
    private static final int STRINGS = 0x0001;
    private static final int START_TAG = 0x0102;
    private static final int IS_UTF_8 = 0x100;
    private static final String UNNAMED = "app";

    static final String PACKAGE = read();

    private BinaryManifest() {}

    private static String read() {
        try (InputStream file = ClassLoader.getSystemResourceAsStream("AndroidManifest.xml")) {
            String name = file == null ? "" : packageOf(ByteBuffer.wrap(file.readAllBytes()).order(ByteOrder.LITTLE_ENDIAN));
            // It becomes the name of a folder.
            return name.matches("\\w[\\w.]*") ? name : UNNAMED;
        } catch (IOException | IndexOutOfBoundsException damaged) {
            return UNNAMED;
        }
    }

    private static String packageOf(ByteBuffer file) {
        int strings = 0, chunk = 8;
        for (; file.getChar(chunk) != START_TAG; chunk += Math.max(8, file.getInt(chunk + 4))) {
            strings = file.getChar(chunk) == STRINGS ? chunk : strings;
        }
        int tag = chunk + file.getChar(chunk + 2);
        for (int i = 0; i < file.getChar(tag + 12); i++) {
            int attribute = tag + file.getChar(tag + 8) + i * file.getChar(tag + 10);
            if (string(file, strings, file.getInt(attribute + 4)).equals("package")) {
                return string(file, strings, file.getInt(attribute + 8));
            }
        }
        return "";
    }

    /** One of under 128 characters, whose length has the short form. */
    private static String string(ByteBuffer file, int pool, int index) {
        int start = pool + file.getInt(pool + 20) + file.getInt(pool + file.getChar(pool + 2) + 4 * index);
        return (file.getInt(pool + 16) & IS_UTF_8) != 0
            ? new String(file.array(), start + 2, file.get(start + 1), StandardCharsets.UTF_8)
            : new String(file.array(), start + 2, 2 * file.getChar(start), StandardCharsets.UTF_16LE);
    }
}
