package android.util;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads JSON a token at a time. A lenient one also takes comments, bare words and single quotes. */
public final class JsonReader implements Closeable {
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");
    private static final String DELIMITERS = "{}[]:, \t\f\r\n/\\;#=";
    private static final int END = -1;

    private final PushbackReader in;
    private final Deque<JsonScope> scopes = new ArrayDeque<>(List.of(JsonScope.EMPTY_DOCUMENT));
    private boolean isLenient;
    /** The next token and its text, once it has been looked at. */
    private JsonToken token;
    private String text;

    public JsonReader(Reader in) {
        this.in = new PushbackReader(new BufferedReader(Objects.requireNonNull(in, "in == null")));
    }

    public void setLenient(boolean isLenient) {
        this.isLenient = isLenient;
    }

    public boolean isLenient() {
        return isLenient;
    }

    public JsonToken peek() throws IOException {
        if (scopes.isEmpty()) {
            throw new IllegalStateException("JsonReader is closed");
        }
        return token != null ? token : (token = scan());
    }

    public boolean hasNext() throws IOException {
        return peek() != JsonToken.END_OBJECT && peek() != JsonToken.END_ARRAY;
    }

    public void beginArray() throws IOException {
        take(JsonToken.BEGIN_ARRAY);
    }

    public void endArray() throws IOException {
        take(JsonToken.END_ARRAY);
    }

    public void beginObject() throws IOException {
        take(JsonToken.BEGIN_OBJECT);
    }

    public void endObject() throws IOException {
        take(JsonToken.END_OBJECT);
    }

    public String nextName() throws IOException {
        return take(JsonToken.NAME);
    }

    public String nextString() throws IOException {
        return take(peek() == JsonToken.NUMBER ? JsonToken.NUMBER : JsonToken.STRING);
    }

    public boolean nextBoolean() throws IOException {
        return Boolean.parseBoolean(take(JsonToken.BOOLEAN));
    }

    public void nextNull() throws IOException {
        take(JsonToken.NULL);
    }

    public double nextDouble() throws IOException {
        return takeNumber(Double::parseDouble);
    }

    public long nextLong() throws IOException {
        return takeNumber(number -> new java.math.BigDecimal(number).longValueExact());
    }

    public int nextInt() throws IOException {
        return takeNumber(number -> new java.math.BigDecimal(number).intValueExact());
    }

    /** At a name, it skips only that. */
    public void skipValue() throws IOException {
        if (!hasNext() || peek() == JsonToken.END_DOCUMENT) {
            throw new IllegalStateException("No element left to skip");
        }
        int depth = 0;
        do {
            depth += peek() == JsonToken.BEGIN_ARRAY || peek() == JsonToken.BEGIN_OBJECT ? 1 : hasNext() ? 0 : -1;
            token = null;
        } while (depth > 0);
    }

    @Override
    public void close() throws IOException {
        scopes.clear();
        in.close();
    }

    private String take(JsonToken wanted) throws IOException {
        if (peek() != wanted) {
            throw new IllegalStateException("Expected " + wanted + " but was " + token);
        }
        token = null;
        return text;
    }

    /** A value that is no such number stays the next. */
    private <T> T takeNumber(Function<String, T> parse) throws IOException {
        JsonToken found = peek();
        String number = nextString();
        token = found;
        try {
            T value = parse.apply(number);
            token = null;
            return value;
        } catch (ArithmeticException e) {
            throw new NumberFormatException(number);
        }
    }

    private JsonToken scan() throws IOException {
        JsonScope scope = scopes.pop();
        int next = nextSignificant();
        switch (scope) {
            case EMPTY_DOCUMENT, DOCUMENT -> {
                scopes.push(JsonScope.DOCUMENT);
                if (scope == JsonScope.DOCUMENT && next == END) {
                    return JsonToken.END_DOCUMENT;
                } else if (next != END && (scope == JsonScope.DOCUMENT || next != '{' && next != '[')) {
                    tolerate("Expected one array or object");
                }
                return value(next);
            }
            case EMPTY_ARRAY, ARRAY -> {
                if (next == ']') {
                    return JsonToken.END_ARRAY;
                }
                scopes.push(JsonScope.ARRAY);
                next = scope == JsonScope.ARRAY ? after(next, ',', ';', "Unterminated array") : next;
                if (next != ',' && next != ';' && next != ']') {
                    return value(next);
                }
                tolerate("Expected a value");
                in.unread(next);
                return JsonToken.NULL;
            }
            case EMPTY_OBJECT, OBJECT -> {
                if (next == '}') {
                    return JsonToken.END_OBJECT;
                }
                scopes.push(JsonScope.NAME);
                next = scope == JsonScope.OBJECT ? after(next, ',', ';', "Unterminated object") : next;
                if (next != '"') {
                    tolerate("Expected a name");
                }
                text = next == '"' || next == '\'' ? quoted(next) : bare(next);
                return JsonToken.NAME;
            }
            default -> {
                scopes.push(JsonScope.OBJECT);
                boolean isArrow = next == '=';
                next = after(next, ':', '=', "Expected ':'");
                return value(isArrow && next == '>' ? nextSignificant() : next);
            }
        }
    }

    /** Checks a separator, and returns what follows it. */
    private int after(int found, char usual, char tolerated, String fault) throws IOException {
        if (found == END) {
            throw new EOFException("End of input");
        } else if (found != usual && (found != tolerated || !isLenient)) {
            throw new MalformedJsonException(fault);
        }
        return nextSignificant();
    }

    private JsonToken value(int first) throws IOException {
        if (first == '{' || first == '[') {
            scopes.push(first == '{' ? JsonScope.EMPTY_OBJECT : JsonScope.EMPTY_ARRAY);
            return first == '{' ? JsonToken.BEGIN_OBJECT : JsonToken.BEGIN_ARRAY;
        }
        text = first == '"' || first == '\'' ? quoted(first) : bare(first);
        JsonToken kind = first == '"' || first == '\'' ? JsonToken.STRING : switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "false" -> JsonToken.BOOLEAN;
            case "null" -> JsonToken.NULL;
            default -> NUMBER.matcher(text).matches() ? JsonToken.NUMBER : JsonToken.STRING;
        };
        if (kind == JsonToken.STRING && first != '"') {
            tolerate("Expected a value");
        }
        return kind;
    }

    private String bare(int first) throws IOException {
        var word = new StringBuilder();
        int next = first;
        for (; next != END && DELIMITERS.indexOf(next) < 0; next = in.read()) {
            word.append((char) next);
        }
        if (word.isEmpty()) {
            throw next == END ? new EOFException("End of input") : new MalformedJsonException("Expected literal value");
        } else if (next != END) {
            in.unread(next);
        }
        return word.toString();
    }

    private String quoted(int quote) throws IOException {
        var string = new StringBuilder();
        for (char next; (next = inString()) != quote; ) {
            string.append(next == '\\' ? escaped(inString()) : next);
        }
        return string.toString();
    }

    private char escaped(char letter) throws IOException {
        if (letter == 'u') {
            return (char) Integer.parseInt(new String(new char[] {inString(), inString(), inString(), inString()}), 16);
        }
        int index = "btnfr".indexOf(letter);
        return index < 0 ? letter : "\b\t\n\f\r".charAt(index);
    }

    private char inString() throws IOException {
        int next = in.read();
        if (next == END) {
            throw new MalformedJsonException("Unterminated string");
        }
        return (char) next;
    }

    private int nextSignificant() throws IOException {
        while (true) {
            int next = in.read();
            if (next == '#' || next == '/') {
                tolerate("A comment is no JSON");
                boolean isBlock = next == '/' && in.read() == '*';
                for (int last = 0; (next = in.read()) != END && !(isBlock ? last == '*' && next == '/' : next == '\n'); ) {
                    last = next;
                }
            } else if (next == END || " \t\r\n\ufeff".indexOf(next) < 0) {
                return next;
            }
        }
    }

    private void tolerate(String fault) throws MalformedJsonException {
        if (!isLenient) {
            throw new MalformedJsonException(fault + "; JsonReader.setLenient(true) accepts malformed JSON");
        }
    }
}
