package android.util;

public class Log {
    public static int i(String tag, String message) {
        System.out.println("own " + tag + " " + message);
        return 0;
    }
}
