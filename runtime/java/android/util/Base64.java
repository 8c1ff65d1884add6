package android.util;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Android's Base64, which ends every line and decodes leniently, on top of the JDK's. */
public class Base64 {
    public static final int DEFAULT = 0;
    public static final int NO_PADDING = 1;
    public static final int NO_WRAP = 2;
    public static final int CRLF = 4;
    public static final int URL_SAFE = 8;
    /** It concerns only streams. */
    public static final int NO_CLOSE = 16;

    private static final int LINE_LENGTH = 76;

    private Base64() {}

    public static byte[] encode(byte[] input, int flags) {
        return encode(input, 0, input.length, flags);
    }

    public static byte[] encode(byte[] input, int offset, int length, int flags) {
        return encodeToString(input, offset, length, flags).getBytes(StandardCharsets.US_ASCII);
    }

    public static String encodeToString(byte[] input, int flags) {
        return encodeToString(input, 0, input.length, flags);
    }

    public static String encodeToString(byte[] input, int offset, int length, int flags) {
        var encoder = has(flags, URL_SAFE) ? java.util.Base64.getUrlEncoder() : java.util.Base64.getEncoder();
        encoder = has(flags, NO_PADDING) ? encoder.withoutPadding() : encoder;
        String text = encoder.encodeToString(copy(input, offset, length));
        if (has(flags, NO_WRAP)) {
            return text;
        }
        var lines = new StringBuilder();
        for (int start = 0; start < text.length(); start += LINE_LENGTH) {
            lines.append(text, start, Math.min(start + LINE_LENGTH, text.length()));
            lines.append(has(flags, CRLF) ? "\r\n" : "\n");
        }
        return lines.toString();
    }

    public static byte[] decode(String text, int flags) {
        return decode(text.getBytes(StandardCharsets.UTF_8), flags);
    }

    public static byte[] decode(byte[] input, int flags) {
        return decode(input, 0, input.length, flags);
    }

    /** Passes over all that is not in the alphabet. Padding may be absent, but not wrong. */
    public static byte[] decode(byte[] input, int offset, int length, int flags) {
        String signs = has(flags, URL_SAFE) ? "-_=" : "+/=";
        byte[] text = copy(input, offset, length);
        int kept = 0;
        for (byte letter : text) {
            if (letter > 0 && Character.isLetterOrDigit(letter) || signs.indexOf(letter) >= 0) {
                text[kept++] = letter;
            }
        }
        var decoder = has(flags, URL_SAFE) ? java.util.Base64.getUrlDecoder() : java.util.Base64.getDecoder();
        try {
            return decoder.decode(Arrays.copyOf(text, kept));
        } catch (IllegalArgumentException cause) {
            throw new IllegalArgumentException("bad base-64", cause);
        }
    }

    private static boolean has(int flags, int flag) {
        return (flags & flag) != 0;
    }

    private static byte[] copy(byte[] input, int offset, int length) {
        byte[] copy = new byte[length];
        System.arraycopy(input, offset, copy, 0, length);
        return copy;
    }
}
