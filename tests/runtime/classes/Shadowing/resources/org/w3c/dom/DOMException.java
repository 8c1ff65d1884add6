package org.w3c.dom;

/** Is compiled with the class path, but never loaded. */
public class DOMException extends RuntimeException {
    public long padding = -1;
    public short code;

    public DOMException(short code, String message) {
        super("the class path's");
    }
}
