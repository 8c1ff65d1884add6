package android.net;

import android.os.Parcel;
import android.os.Parcelable;
import android.text.TextUtils;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import oatmill.android.Creators;

/** A URI in its parts (RFC 3986). Nothing is refused, and a part that is not there is null. */
public abstract class Uri implements Parcelable, Comparable<Uri> {
    /** Scheme, authority, path, query and fragment. */
    private static final Pattern PARTS =
        Pattern.compile("(?:([^:/?#]*):)?(?://([^/\\\\?#]*))?([^?#]*)(?:\\?([^#]*))?(?:#(.*))?", Pattern.DOTALL);
    /** User, host and port. */
    private static final Pattern AUTHORITY = Pattern.compile("(?:(.*)@)?(.*?)(?::([0-9]*))?", Pattern.DOTALL);
    private static final String UNRESERVED = "_-!.~'()*";

    public static final Uri EMPTY = parse("");
    public static final Creator<Uri> CREATOR = Creators.of(Uri[]::new, in -> in.readInt() == 0 ? null : parse(in.readString()));

    private final String text;
    private final java.util.regex.MatchResult parts;

    private Uri(String text) {
        this.text = text;
        parts = match(PARTS, text);
    }

    public static Uri parse(String text) {
        return new Uri(Objects.requireNonNull(text, "uriString")) {};
    }

    public static Uri fromFile(File file) {
        return new Builder().scheme("file").authority("").path(file.getAbsolutePath()).build();
    }

    public static Uri fromParts(String scheme, String rest, String fragment) {
        return new Builder().scheme(Objects.requireNonNull(scheme)).opaquePart(rest).fragment(fragment).build();
    }

    public static Uri withAppendedPath(Uri base, String encodedSegment) {
        return base.buildUpon().appendEncodedPath(encodedSegment).build();
    }

    public String getScheme() {
        return parts.group(1);
    }

    public boolean isRelative() {
        return getScheme() == null;
    }

    public boolean isAbsolute() {
        return !isRelative();
    }

    public boolean isHierarchical() {
        return isRelative() || getEncodedSchemeSpecificPart().startsWith("/");
    }

    public boolean isOpaque() {
        return !isHierarchical();
    }

    public String getEncodedSchemeSpecificPart() {
        return text.substring(parts.end(1) + 1, getEncodedFragment() == null ? text.length() : parts.start(5) - 1);
    }

    public String getEncodedAuthority() {
        return parts.group(2);
    }

    public String getEncodedUserInfo() {
        return ofAuthority(1);
    }

    public String getEncodedPath() {
        return isOpaque() ? null : parts.group(3);
    }

    public String getEncodedQuery() {
        return parts.group(4);
    }

    public String getEncodedFragment() {
        return parts.group(5);
    }

    public String getSchemeSpecificPart() {
        return decode(getEncodedSchemeSpecificPart());
    }

    public String getAuthority() {
        return decode(getEncodedAuthority());
    }

    public String getUserInfo() {
        return decode(getEncodedUserInfo());
    }

    public String getPath() {
        return decode(getEncodedPath());
    }

    public String getQuery() {
        return decode(getEncodedQuery());
    }

    public String getFragment() {
        return decode(getEncodedFragment());
    }

    public String getHost() {
        return decode(ofAuthority(2));
    }

    public int getPort() {
        try {
            return Integer.parseInt(ofAuthority(3));
        } catch (NumberFormatException none) {
            return -1;
        }
    }

    public List<String> getPathSegments() {
        String path = Objects.requireNonNullElse(getEncodedPath(), "");
        return Arrays.stream(path.split("/")).filter(it -> !it.isEmpty()).map(Uri::decode).toList();
    }

    public String getLastPathSegment() {
        List<String> segments = getPathSegments();
        return segments.isEmpty() ? null : segments.get(segments.size() - 1);
    }

    public Set<String> getQueryParameterNames() {
        var names = new LinkedHashSet<String>();
        parameters().forEach(pair -> names.add(decode(pair[0])));
        return Collections.unmodifiableSet(names);
    }

    public List<String> getQueryParameters(String name) {
        return encodedValues(name).stream().map(Uri::decode).toList();
    }

    /** Only here does a plus stand for a space, as on Android. */
    public String getQueryParameter(String name) {
        List<String> values = encodedValues(name);
        return values.isEmpty() ? null : decode(values.get(0).replace('+', ' '));
    }

    public boolean getBooleanQueryParameter(String name, boolean absent) {
        String value = getQueryParameter(name);
        return value == null ? absent : !value.equalsIgnoreCase("false") && !value.equals("0");
    }

    public Uri normalizeScheme() {
        return isRelative() ? this : parse(getScheme().toLowerCase(Locale.ROOT) + text.substring(parts.end(1)));
    }

    public Builder buildUpon() {
        Builder builder = new Builder().scheme(getScheme()).encodedFragment(getEncodedFragment());
        return isOpaque()
            ? builder.encodedOpaquePart(getEncodedSchemeSpecificPart())
            : builder.encodedAuthority(getEncodedAuthority()).encodedPath(getEncodedPath()).encodedQuery(getEncodedQuery());
    }

    public static String encode(String text) {
        return encode(text, null);
    }

    public static String encode(String text, String allowed) {
        if (text == null) {
            return null;
        }
        String kept = UNRESERVED + Objects.requireNonNullElse(allowed, "");
        var encoded = new StringBuilder();
        text.codePoints().forEach(point -> {
            if (point < 128 && Character.isLetterOrDigit(point) || kept.indexOf(point) >= 0) {
                encoded.appendCodePoint(point);
            } else {
                byte[] bytes = Character.toString(point).getBytes(StandardCharsets.UTF_8);
                java.util.HexFormat.of().withPrefix("%").withUpperCase().formatHex(encoded, bytes);
            }
        });
        return encoded.toString();
    }

    /** What is no escape or no UTF-8 becomes U+FFFD. */
    public static String decode(String text) {
        if (text == null || text.indexOf('%') < 0) {
            return text;
        }
        var bytes = new ByteArrayOutputStream();
        String[] pieces = text.split("%", -1);
        for (int i = 0; i < pieces.length; i++) {
            String piece = pieces[i];
            if (i > 0 && piece.length() >= 2 && piece.chars().limit(2).allMatch(java.util.HexFormat::isHexDigit)) {
                bytes.write(Integer.parseInt(piece, 0, 2, 16));
                piece = piece.substring(2);
            } else if (i > 0) {
                piece = "\ufffd" + piece.substring(Math.min(1, piece.length()));
            }
            bytes.writeBytes(piece.getBytes(StandardCharsets.UTF_8));
        }
        return bytes.toString(StandardCharsets.UTF_8);
    }

    public static void writeToParcel(Parcel parcel, Uri uri) {
        if (uri == null) {
            parcel.writeInt(0);
        } else {
            uri.writeToParcel(parcel, 0);
        }
    }

    @Override
    public void writeToParcel(Parcel parcel, int flags) {
        parcel.writeInt(1);
        parcel.writeString(text);
    }

    @Override
    public int describeContents() {
        return 0;
    }

    @Override
    public int compareTo(Uri other) {
        return text.compareTo(other.text);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Uri uri && text.equals(uri.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new AssertionError("every text matches");
        }
        return matcher;
    }

    private String ofAuthority(int part) {
        return getEncodedAuthority() == null ? null : match(AUTHORITY, getEncodedAuthority()).group(part);
    }

    private List<String[]> parameters() {
        if (isOpaque()) {
            throw new UnsupportedOperationException("This isn't a hierarchical URI.");
        }
        String query = getEncodedQuery();
        return query == null ? List.of() : Arrays.stream(query.split("&")).map(it -> it.split("=", 2)).toList();
    }

    private List<String> encodedValues(String name) {
        String encoded = encode(Objects.requireNonNull(name, "key"));
        return parameters().stream().filter(it -> it[0].equals(encoded)).map(it -> it.length > 1 ? it[1] : "").toList();
    }

    /** It holds each part in its encoded form. */
    public static final class Builder {
        private String scheme;
        private String opaquePart;
        private String authority;
        private String path;
        private String query;
        private String fragment;

        public Builder scheme(String scheme) {
            this.scheme = scheme;
            return this;
        }

        public Builder encodedOpaquePart(String part) {
            opaquePart = part;
            return this;
        }

        public Builder encodedAuthority(String authority) {
            this.authority = authority;
            return encodedOpaquePart(null);
        }

        public Builder encodedPath(String path) {
            this.path = path;
            return encodedOpaquePart(null);
        }

        public Builder encodedQuery(String query) {
            this.query = query;
            return encodedOpaquePart(null);
        }

        public Builder encodedFragment(String fragment) {
            this.fragment = fragment;
            return this;
        }

        public Builder opaquePart(String part) {
            return encodedOpaquePart(encode(part));
        }

        public Builder authority(String authority) {
            return encodedAuthority(encode(authority));
        }

        public Builder path(String path) {
            return encodedPath(encode(path, "/"));
        }

        public Builder query(String query) {
            return encodedQuery(encode(query));
        }

        public Builder fragment(String fragment) {
            return encodedFragment(encode(fragment));
        }

        public Builder appendPath(String segment) {
            return appendEncodedPath(encode(segment));
        }

        public Builder appendEncodedPath(String segment) {
            String start = Objects.requireNonNullElse(path, "");
            return encodedPath(start + (start.endsWith("/") ? "" : "/") + segment);
        }

        public Builder appendQueryParameter(String name, String value) {
            return encodedQuery((TextUtils.isEmpty(query) ? "" : query + "&") + encode(name) + "=" + encode(value));
        }

        public Builder clearQuery() {
            return encodedQuery(null);
        }

        public Uri build() {
            if (opaquePart != null && scheme == null) {
                throw new UnsupportedOperationException("An opaque URI must have a scheme.");
            }
            var text = new StringBuilder(scheme == null ? "" : scheme + ":");
            if (opaquePart != null) {
                text.append(opaquePart);
            } else {
                text.append(authority == null ? "" : "//" + authority);
                boolean needsSlash = !text.isEmpty() && !TextUtils.isEmpty(path) && !path.startsWith("/");
                text.append(needsSlash ? "/" : "").append(Objects.requireNonNullElse(path, ""));
                text.append(TextUtils.isEmpty(query) ? "" : "?" + query);
            }
            return parse(text.append(TextUtils.isEmpty(fragment) ? "" : "#" + fragment).toString());
        }

        @Override
        public String toString() {
            return build().toString();
        }
    }
}
