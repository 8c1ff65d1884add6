package android.text;

public final class SpannedString extends SpannedText {
    public SpannedString(CharSequence source) {
        super(source, 0, source.length());
    }

    private SpannedString(CharSequence source, int from, int to) {
        super(source, from, to);
    }

    public static SpannedString valueOf(CharSequence source) {
        return source instanceof SpannedString same ? same : new SpannedString(source);
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return new SpannedString(this, start, end);
    }
}
