package android.os;

import android.util.AndroidRuntimeException;

public class BadParcelableException extends AndroidRuntimeException {
    private static final long serialVersionUID = 1;

    public BadParcelableException(String message) {
        super(message);
    }

    public BadParcelableException(Exception cause) {
        super(cause);
    }
}
