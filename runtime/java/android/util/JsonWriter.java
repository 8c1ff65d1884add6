package android.util;

import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** Writes JSON a token at a time. */
public final class JsonWriter implements Closeable {
    private final Writer out;
    private final Deque<JsonScope> scopes = new ArrayDeque<>(List.of(JsonScope.EMPTY_DOCUMENT));
    private String indent = "";
    private boolean isLenient;

    public JsonWriter(Writer out) {
        this.out = Objects.requireNonNull(out, "out == null");
    }

    public void setIndent(String indent) {
        this.indent = indent;
    }

    public void setLenient(boolean isLenient) {
        this.isLenient = isLenient;
    }

    public boolean isLenient() {
        return isLenient;
    }

    public JsonWriter beginArray() throws IOException {
        return open(JsonScope.EMPTY_ARRAY, '[');
    }

    public JsonWriter endArray() throws IOException {
        return end(JsonScope.EMPTY_ARRAY, JsonScope.ARRAY, ']');
    }

    public JsonWriter beginObject() throws IOException {
        return open(JsonScope.EMPTY_OBJECT, '{');
    }

    public JsonWriter endObject() throws IOException {
        return end(JsonScope.EMPTY_OBJECT, JsonScope.OBJECT, '}');
    }

    public JsonWriter name(String name) throws IOException {
        Objects.requireNonNull(name, "name == null");
        out.write(leave(JsonScope.EMPTY_OBJECT, JsonScope.OBJECT) ? "," : "");
        scopes.push(JsonScope.NAME);
        newLine();
        out.write(quote(name));
        return this;
    }

    public JsonWriter value(String value) throws IOException {
        return value == null ? nullValue() : literal(quote(value));
    }

    public JsonWriter nullValue() throws IOException {
        return literal("null");
    }

    public JsonWriter value(boolean value) throws IOException {
        return literal(Boolean.toString(value));
    }

    public JsonWriter value(long value) throws IOException {
        return literal(Long.toString(value));
    }

    public JsonWriter value(double value) throws IOException {
        return value(Double.valueOf(value));
    }

    public JsonWriter value(Number value) throws IOException {
        String text = String.valueOf(value);
        if (!isLenient && (text.endsWith("Infinity") || text.equals("NaN"))) {
            throw new IllegalArgumentException("Numeric values must be finite, but was " + text);
        }
        return literal(text);
    }

    public void flush() throws IOException {
        out.flush();
    }

    @Override
    public void close() throws IOException {
        out.close();
        if (scopes.peek() != JsonScope.DOCUMENT) {
            throw new IOException("Incomplete document");
        }
    }

    private JsonWriter open(JsonScope scope, char bracket) throws IOException {
        beforeValue();
        scopes.push(scope);
        out.write(bracket);
        return this;
    }

    private JsonWriter end(JsonScope empty, JsonScope filled, char bracket) throws IOException {
        if (leave(empty, filled)) {
            newLine();
        }
        out.write(bracket);
        return this;
    }

    private JsonWriter literal(String text) throws IOException {
        if (scopes.peek() == JsonScope.EMPTY_DOCUMENT && !isLenient) {
            throw new IllegalStateException("JSON must start with an array or an object.");
        }
        beforeValue();
        out.write(text);
        return this;
    }

    private void beforeValue() throws IOException {
        if (scopes.peek() == JsonScope.NAME || scopes.peek() == JsonScope.EMPTY_DOCUMENT) {
            boolean hasName = scopes.pop() == JsonScope.NAME;
            scopes.push(hasName ? JsonScope.OBJECT : JsonScope.DOCUMENT);
            out.write(!hasName ? "" : indent.isEmpty() ? ":" : ": ");
            return;
        }
        out.write(leave(JsonScope.EMPTY_ARRAY, JsonScope.ARRAY) ? "," : "");
        scopes.push(JsonScope.ARRAY);
        newLine();
    }

    /** Takes off the innermost scope, which must be one of the two, and returns whether it is the second. */
    private boolean leave(JsonScope empty, JsonScope filled) {
        if (scopes.peek() != empty && scopes.peek() != filled) {
            throw new IllegalStateException("Nesting problem: " + scopes);
        }
        return scopes.pop() == filled;
    }

    private void newLine() throws IOException {
        if (!indent.isEmpty()) {
            out.write("\n" + indent.repeat(scopes.size() - 1));
        }
    }

    private static String quote(String text) {
        var quoted = new StringBuilder("\"");
        for (char unit : text.toCharArray()) {
            int index = "\"\\\b\t\n\f\r".indexOf(unit);
            if (index >= 0) {
                quoted.append('\\').append("\"\\btnfr".charAt(index));
            } else if (unit < ' ' || unit == 0x2028 || unit == 0x2029) {
                quoted.append(String.format("\\u%04x", (int) unit));
            } else {
                quoted.append(unit);
            }
        }
        return quoted.append('"').toString();
    }
}
