package android.text.style;

public class StrikethroughSpan extends CharacterStyle {}
