package android.app;

import android.text.TextUtils;
import android.util.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Android's XML for preferences, so that a file from a device can be used. */
final class PreferenceFile {
    /** What XML cannot hold, or would change, is written as a reference to it. */
    private static final Pattern SPECIAL = Pattern.compile("[\\x00-\\x1f<>&\"]");
    private static final Pattern REFERENCE = Pattern.compile("&(?:#(\\d{1,7})|(amp|lt|gt|quot|apos));");
    /** An element's name, its key, its value, and then a slash or the text that follows it. */
    private static final Pattern ELEMENT = Pattern.compile("<(\\w+)(?: name=\"([^\"]*)\")?(?: value=\"([^\"]*)\")?\\s*/?>([^<]*)");

    private PreferenceFile() {}

    /** It throws for a damaged file, which the next change would otherwise replace. */
    static Map<String, Object> read(Path file) {
        var values = new HashMap<String, Object>();
        try {
            Set<String> set = new HashSet<>();
            for (Matcher element = ELEMENT.matcher(Files.exists(file) ? Files.readString(file) : ""); element.find(); ) {
                String key = unescape(element.group(2)), value = element.group(3);
                String text = element.group().contains("/>") ? "" : unescape(element.group(4));
                switch (element.group(1)) {
                    case "int" -> values.put(key, Integer.valueOf(value));
                    case "long" -> values.put(key, Long.valueOf(value));
                    case "float" -> values.put(key, Float.valueOf(value));
                    case "boolean" -> values.put(key, Boolean.valueOf(value));
                    case "set" -> values.put(key, set = new HashSet<>());
                    case "string" -> {
                        if (key == null) {
                            set.add(text);
                        } else {
                            values.put(key, text);
                        }
                    }
                    default -> {}
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return values;
    }

    static boolean write(Path file, Map<String, Object> values) {
        var xml = new StringBuilder("<?xml version='1.0' encoding='utf-8' standalone='yes' ?>\n<map>\n");
        values.forEach((key, value) -> xml.append("    ").append(element(" name=\"" + escape(key) + "\"", value)).append('\n'));
        try {
            Path draft = Files.createTempFile(file.getParent(), null, null);
            Files.move(Files.writeString(draft, xml.append("</map>\n")), file, StandardCopyOption.ATOMIC_MOVE);
            return true;
        } catch (IOException e) {
            Log.w("SharedPreferences", "cannot write " + file, e);
            return false;
        }
    }

    private static String element(String key, Object value) {
        if (value instanceof Set<?> set) {
            return "<set" + key + ">" + TextUtils.join("", set.stream().map(it -> element("", it)).toList()) + "</set>";
        } else if (value instanceof String text) {
            return "<string" + key + ">" + escape(text) + "</string>";
        }
        String type = value instanceof Integer ? "int" : value.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        return "<" + type + key + " value=\"" + value + "\" />";
    }

    private static String escape(String text) {
        return SPECIAL.matcher(String.valueOf(text)).replaceAll(it -> "&#" + (int) it.group().charAt(0) + ";");
    }

    private static String unescape(String text) {
        return text == null ? null : REFERENCE.matcher(text).replaceAll(it -> Matcher.quoteReplacement(it.group(1) != null
            ? Character.toString(Integer.parseInt(it.group(1)))
            : Map.of("amp", "&", "lt", "<", "gt", ">", "quot", "\"", "apos", "'").get(it.group(2))));
    }
}
