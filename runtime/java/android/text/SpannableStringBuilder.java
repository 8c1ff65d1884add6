package android.text;

public class SpannableStringBuilder extends SpannedText implements Editable {
    public SpannableStringBuilder() {
        this("");
    }

    public SpannableStringBuilder(CharSequence source) {
        this(source, 0, source.length());
    }

    public SpannableStringBuilder(CharSequence source, int from, int to) {
        super(source, from, to);
    }

    public static SpannableStringBuilder valueOf(CharSequence source) {
        return source instanceof SpannableStringBuilder same ? same : new SpannableStringBuilder(source);
    }

    @Override
    public SpannableStringBuilder replace(int start, int end, CharSequence source, int from, int to) {
        splice(start, end, source, from, to);
        return this;
    }

    @Override
    public SpannableStringBuilder replace(int start, int end, CharSequence source) {
        return replace(start, end, source, 0, source.length());
    }

    public SpannableStringBuilder insert(int where, CharSequence source, int from, int to) {
        return replace(where, where, source, from, to);
    }

    @Override
    public SpannableStringBuilder insert(int where, CharSequence source) {
        return replace(where, where, source);
    }

    @Override
    public SpannableStringBuilder delete(int start, int end) {
        return replace(start, end, "");
    }

    @Override
    public SpannableStringBuilder append(CharSequence source) {
        return insert(length(), source);
    }

    @Override
    public SpannableStringBuilder append(CharSequence source, int from, int to) {
        return insert(length(), source, from, to);
    }

    @Override
    public SpannableStringBuilder append(char unit) {
        return append(String.valueOf(unit));
    }

    public SpannableStringBuilder append(CharSequence source, Object span, int flags) {
        int start = length();
        append(source).setSpan(span, start, length(), flags);
        return this;
    }

    @Override
    public void clear() {
        delete(0, length());
    }

    @Override
    public void clearSpans() {
        detachAll();
    }

    /** An empty span that could never grow is left out, as on Android. */
    @Override
    public void setSpan(Object span, int start, int end, int flags) {
        if (start != end || (flags & 0x33) != SPAN_EXCLUSIVE_EXCLUSIVE) {
            attach(span, start, end, flags);
        }
    }

    @Override
    public void removeSpan(Object span) {
        detach(span);
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return new SpannableStringBuilder(this, start, end);
    }
}
