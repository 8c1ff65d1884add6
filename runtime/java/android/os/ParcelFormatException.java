package android.os;

public class ParcelFormatException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ParcelFormatException() {}

    public ParcelFormatException(String message) {
        super(message);
    }
}
