package android.text.style;

public class URLSpan extends CharacterStyle {
    private final String url;

    public URLSpan(String url) {
        this.url = url;
    }

    public String getURL() {
        return url;
    }
}
