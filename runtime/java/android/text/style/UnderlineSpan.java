package android.text.style;

public class UnderlineSpan extends CharacterStyle {}
