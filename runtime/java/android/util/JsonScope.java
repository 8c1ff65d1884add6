package android.util;

/** Where a reader or a writer of JSON is: what it is within, and what has come last there. */
enum JsonScope { EMPTY_DOCUMENT, DOCUMENT, EMPTY_ARRAY, ARRAY, EMPTY_OBJECT, OBJECT, NAME }
