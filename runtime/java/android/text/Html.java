package android.text;

import android.graphics.Color;
import android.text.style.ForegroundColorSpan;
import android.text.style.RelativeSizeSpan;
import android.text.style.StrikethroughSpan;
import android.text.style.StyleSpan;
import android.text.style.TypefaceSpan;
import android.text.style.URLSpan;
import android.text.style.UnderlineSpan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the simple HTML of subtitles and messages into text with spans. A tag that it does not know is dropped. */
public class Html {
    public static final int FROM_HTML_MODE_LEGACY = 0;
    public static final int FROM_HTML_MODE_COMPACT = 63;

    /** A comment, a tag with its slash, name and attributes, or an entity. */
    private static final Pattern MARKUP = Pattern.compile("<!--.*?-->|<(/?)([a-zA-Z][a-zA-Z0-9]*+)([^<>]*+)>|&(#?\\w++);", Pattern.DOTALL);
    private static final Pattern BLOCK = Pattern.compile("p|div|blockquote|ul|li|h[1-6]");
    private static final Map<String, String> ENTITIES = Map.of(
        "amp", "&", "lt", "<", "gt", ">", "quot", "\"", "apos", "'", "nbsp", "\u00a0",
        "copy", "\u00a9", "hellip", "\u2026", "ndash", "\u2013", "mdash", "\u2014");

    private record Open(String name, Object span, int start) {}

    private final SpannableStringBuilder text = new SpannableStringBuilder();
    private final Deque<Open> open = new ArrayDeque<>();
    /** How many line ends there are around a block. */
    private final int margin;

    private Html(int margin) {
        this.margin = margin;
    }

    public static Spanned fromHtml(String source) {
        return fromHtml(source, FROM_HTML_MODE_LEGACY);
    }

    public static Spanned fromHtml(String source, int flags) {
        var html = new Html(flags == FROM_HTML_MODE_LEGACY ? 2 : 1);
        int done = 0;
        for (Matcher markup = MARKUP.matcher(source); markup.find(); done = markup.end()) {
            html.add(source.substring(done, markup.start()));
            if (markup.group(2) != null) {
                html.tag(markup.group(2).toLowerCase(Locale.ROOT), markup.group(1).isEmpty(), markup.group(3));
            } else if (markup.group(4) != null) {
                html.add(Objects.requireNonNullElse(entity(markup.group(4)), markup.group()));
            }
        }
        html.add(source.substring(done));
        while (!html.open.isEmpty()) {
            html.close(html.open.peek().name);
        }
        return html.text;
    }

    public static String escapeHtml(CharSequence text) {
        var escaped = new StringBuilder();
        text.codePoints().forEach(point -> escaped.append(switch (point) {
            case '<' -> "&lt;";
            case '>' -> "&gt;";
            case '&' -> "&amp;";
            default -> point < ' ' || point > '~' ? "&#" + point + ";" : Character.toString(point);
        }));
        return escaped.toString();
    }

    /** A run of spaces and line ends counts as one space, and as none at the start of a line. */
    private void add(String characters) {
        String collapsed = characters.replaceAll("[ \n]+", " ");
        boolean isAfterSpace = text.length() == 0 || " \n".indexOf(text.charAt(text.length() - 1)) >= 0;
        text.append(isAfterSpace && collapsed.startsWith(" ") ? collapsed.substring(1) : collapsed);
    }

    private void tag(String name, boolean opens, String attributes) {
        if (name.equals("br")) {
            text.append('\n');
        } else if (BLOCK.matcher(name).matches()) {
            while (text.length() > 0 && !text.toString().endsWith("\n".repeat(margin))) {
                text.append('\n');
            }
        } else if (opens) {
            open.push(new Open(name, spanOf(name, attributes), text.length()));
        } else {
            close(name);
        }
    }

    private void close(String name) {
        open.stream().filter(it -> it.name.equals(name)).findFirst().ifPresent(tag -> {
            open.remove(tag);
            if (tag.span != null) {
                text.setSpan(tag.span, tag.start, text.length(), Spanned.SPAN_EXCLUSIVE_EXCLUSIVE);
            }
        });
    }

    private static Object spanOf(String name, String attributes) {
        try {
            return switch (name) {
                case "b", "strong" -> new StyleSpan(1);
                case "i", "em", "cite", "dfn" -> new StyleSpan(2);
                case "u" -> new UnderlineSpan();
                case "s", "strike", "del" -> new StrikethroughSpan();
                case "tt" -> new TypefaceSpan("monospace");
                case "big" -> new RelativeSizeSpan(1.25f);
                case "small" -> new RelativeSizeSpan(0.8f);
                case "a" -> new URLSpan(attribute(attributes, "href"));
                case "font" -> new ForegroundColorSpan(Color.parseColor(attribute(attributes, "color")) | Color.BLACK);
                default -> null;
            };
        } catch (IllegalArgumentException unusable) {
            return null;
        }
    }

    private static String attribute(String attributes, String name) {
        Matcher found = Pattern.compile("(?i)\\b" + name + "\\s*=\\s*(\"[^\"]*\"|'[^']*'|[^\\s\"']+)").matcher(attributes);
        if (!found.find()) {
            throw new IllegalArgumentException(name);
        }
        return found.group(1).replaceAll("^[\"']|[\"']$", "");
    }

    private static String entity(String name) {
        try {
            boolean isHexadecimal = name.regionMatches(true, 0, "#x", 0, 2);
            return name.startsWith("#")
                ? Character.toString(Integer.parseInt(name.substring(isHexadecimal ? 2 : 1), isHexadecimal ? 16 : 10))
                : ENTITIES.get(name);
        } catch (IllegalArgumentException unknown) {
            return null;
        }
    }
}
