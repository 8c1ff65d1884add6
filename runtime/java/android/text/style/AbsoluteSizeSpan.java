package android.text.style;

public class AbsoluteSizeSpan extends CharacterStyle {
    private final int size;
    private final boolean isInDips;

    public AbsoluteSizeSpan(int size) {
        this(size, false);
    }

    public AbsoluteSizeSpan(int size, boolean isInDips) {
        this.size = size;
        this.isInDips = isInDips;
    }

    public int getSize() {
        return size;
    }

    public boolean getDip() {
        return isInDips;
    }
}
