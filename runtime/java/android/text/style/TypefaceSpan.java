package android.text.style;

public class TypefaceSpan extends CharacterStyle {
    private final String family;

    public TypefaceSpan(String family) {
        this.family = family;
    }

    public String getFamily() {
        return family;
    }
}
