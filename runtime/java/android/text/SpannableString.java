package android.text;

public class SpannableString extends SpannedText implements Spannable {
    public SpannableString(CharSequence source) {
        super(source, 0, source.length());
    }

    private SpannableString(CharSequence source, int from, int to) {
        super(source, from, to);
    }

    public static SpannableString valueOf(CharSequence source) {
        return source instanceof SpannableString same ? same : new SpannableString(source);
    }

    @Override
    public void setSpan(Object span, int start, int end, int flags) {
        attach(span, start, end, flags);
    }

    @Override
    public void removeSpan(Object span) {
        detach(span);
    }

    @Override
    public final CharSequence subSequence(int start, int end) {
        return new SpannableString(this, start, end);
    }
}
