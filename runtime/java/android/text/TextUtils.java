package android.text;

import android.os.Parcel;
import android.os.Parcelable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import oatmill.android.Creators;

public class TextUtils {
    /** A parcel keeps a text's characters, and not its spans. */
    public static final Parcelable.Creator<CharSequence> CHAR_SEQUENCE_CREATOR = Creators.of(CharSequence[]::new, in -> {
        in.readInt();
        return in.readString();
    });
    private static final int PLAIN = 1;

    private TextUtils() {}

    public static boolean isEmpty(CharSequence text) {
        return text == null || text.length() == 0;
    }

    public static boolean equals(CharSequence one, CharSequence other) {
        return one == other || one != null && other != null && CharSequence.compare(one, other) == 0;
    }

    public static boolean isDigitsOnly(CharSequence text) {
        return text.codePoints().allMatch(Character::isDigit);
    }

    public static int getTrimmedLength(CharSequence text) {
        return text.toString().trim().length();
    }

    public static String join(CharSequence delimiter, Object[] parts) {
        return join(delimiter, Arrays.asList(parts));
    }

    public static String join(CharSequence delimiter, Iterable<?> parts) {
        var joined = new StringJoiner(delimiter);
        parts.forEach(part -> joined.add(String.valueOf(part)));
        return joined.toString();
    }

    public static String[] split(String text, String expression) {
        return split(text, Pattern.compile(expression));
    }

    public static String[] split(String text, Pattern pattern) {
        return text.isEmpty() ? new String[0] : pattern.split(text, -1);
    }

    public static CharSequence concat(CharSequence... parts) {
        var whole = new SpannableStringBuilder();
        Arrays.stream(parts).forEach(part -> whole.append(Objects.requireNonNullElse(part, "null")));
        return Arrays.stream(parts).anyMatch(Spanned.class::isInstance) ? new SpannedString(whole) : whole.toString();
    }

    public static String substring(CharSequence text, int start, int end) {
        return text.subSequence(start, end).toString();
    }

    public static void getChars(CharSequence text, int start, int end, char[] target, int offset) {
        text.toString().getChars(start, end, target, offset);
    }

    public static int indexOf(CharSequence text, char sought) {
        return indexOf(text, sought, 0);
    }

    public static int indexOf(CharSequence text, char sought, int start) {
        return text.toString().indexOf(sought, start);
    }

    public static int indexOf(CharSequence text, char sought, int start, int end) {
        return indexOf(text.subSequence(0, end), sought, start);
    }

    public static int indexOf(CharSequence text, CharSequence sought) {
        return indexOf(text, sought, 0);
    }

    public static int indexOf(CharSequence text, CharSequence sought, int start) {
        return text.toString().indexOf(sought.toString(), start);
    }

    public static int lastIndexOf(CharSequence text, char sought) {
        return text.toString().lastIndexOf(sought);
    }

    public static int lastIndexOf(CharSequence text, char sought, int last) {
        return text.toString().lastIndexOf(sought, last);
    }

    public static boolean regionMatches(CharSequence one, int start, CharSequence other, int otherStart, int length) {
        return one.toString().regionMatches(start, other.toString(), otherStart, length);
    }

    public static String htmlEncode(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("'", "&#39;").replace("\"", "&quot;");
    }

    /** 1 for a language that is written from right to left, and else 0. */
    public static int getLayoutDirectionFromLocale(Locale locale) {
        return locale != null && List.of("ar", "fa", "he", "iw", "ps", "ur", "yi", "ji").contains(locale.getLanguage()) ? 1 : 0;
    }

    public static void writeToParcel(CharSequence text, Parcel parcel, int flags) {
        parcel.writeInt(PLAIN);
        parcel.writeString(text == null ? null : text.toString());
    }
}
