package android.text.style;

/** A span that says how characters look. Ours only hold that, since nothing is drawn. */
public abstract class CharacterStyle {}
