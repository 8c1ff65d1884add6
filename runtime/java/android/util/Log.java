package android.util;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;

/** Android's log. Each line goes to standard error as {@code I/tag: text}. */
public final class Log {
    public static final int VERBOSE = 2;
    public static final int DEBUG = 3;
    public static final int INFO = 4;
    public static final int WARN = 5;
    public static final int ERROR = 6;
    public static final int ASSERT = 7;

    /** The initials of the levels from VERBOSE up, and of SUPPRESS, which is above them all. */
    private static final String INITIALS = "VDIWEAS";
    /** Not {@code System.err}, which programs redirect to this log. */
    private static final PrintStream OUT = new PrintStream(new FileOutputStream(FileDescriptor.err));

    private Log() {}

    public static int v(String tag, String message) {
        return println(VERBOSE, tag, message);
    }

    public static int v(String tag, String message, Throwable thrown) {
        return println(VERBOSE, tag, join(message, thrown));
    }

    public static int d(String tag, String message) {
        return println(DEBUG, tag, message);
    }

    public static int d(String tag, String message, Throwable thrown) {
        return println(DEBUG, tag, join(message, thrown));
    }

    public static int i(String tag, String message) {
        return println(INFO, tag, message);
    }

    public static int i(String tag, String message, Throwable thrown) {
        return println(INFO, tag, join(message, thrown));
    }

    public static int w(String tag, String message) {
        return println(WARN, tag, message);
    }

    public static int w(String tag, String message, Throwable thrown) {
        return println(WARN, tag, join(message, thrown));
    }

    public static int w(String tag, Throwable thrown) {
        return println(WARN, tag, getStackTraceString(thrown));
    }

    public static int e(String tag, String message) {
        return println(ERROR, tag, message);
    }

    public static int e(String tag, String message, Throwable thrown) {
        return println(ERROR, tag, join(message, thrown));
    }

    public static int wtf(String tag, String message) {
        return wtf(tag, message, null);
    }

    public static int wtf(String tag, String message, Throwable thrown) {
        return println(ASSERT, tag, join(message, thrown));
    }

    public static int wtf(String tag, Throwable thrown) {
        return wtf(tag, thrown.getMessage(), thrown);
    }

    /** A tag's least level is INFO, unless the system property {@code log.tag.TAG} names another. */
    public static boolean isLoggable(String tag, int level) {
        String least = System.getProperty("log.tag." + tag, "");
        int index = least.isEmpty() ? -1 : INITIALS.indexOf(least.charAt(0));
        return level >= (index < 0 ? INFO : VERBOSE + index);
    }

    /** As on Android, it is empty for null and for what an unknown host has caused. */
    public static String getStackTraceString(Throwable thrown) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof UnknownHostException) {
                return "";
            }
        }
        var trace = new StringWriter();
        if (thrown != null) {
            thrown.printStackTrace(new PrintWriter(trace));
        }
        return trace.toString();
    }

    /** Writes a message at any level, and returns how many characters that took. */
    public static int println(int priority, String tag, String message) {
        Objects.requireNonNull(message, "println needs a message");
        char initial = priority < VERBOSE || priority > ASSERT ? '?' : INITIALS.charAt(priority - VERBOSE);
        String prefix = initial + "/" + Objects.requireNonNullElse(tag, "") + ": ";
        String text = prefix + String.join("\n" + prefix, message.split("\n")) + "\n";
        OUT.print(text);
        return text.length();
    }

    private static String join(String message, Throwable thrown) {
        return message + "\n" + getStackTraceString(thrown);
    }
}
