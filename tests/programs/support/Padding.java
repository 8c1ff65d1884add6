/** Gives a class so many more long fields, and version 49. */
public @interface Padding {
    int value();
}
