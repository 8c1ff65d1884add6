package android.text;

/** Nothing is laid out. This has the alignments, which parsers of text give their results. */
public abstract class Layout {
    public enum Alignment { ALIGN_NORMAL, ALIGN_OPPOSITE, ALIGN_CENTER }
}
