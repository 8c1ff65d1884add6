import android.util.Log;
import java.net.UnknownHostException;

class Logs {
    public static void main(String[] args) {
        Error bare = new Error("bare");
        bare.setStackTrace(new StackTraceElement[0]);
        System.setErr(System.out);
        Log.v("tag", "one");
        Log.d("tag", "two", null);
        Log.i("tag", "three\nlines");
        Log.w("tag", bare);
        Log.e("tag", "four", bare);
        Log.e("tag", "offline", new Error(new UnknownHostException()));
        Log.wtf(null, "five");
        System.out.printf("%b %b %b %b%n", Log.isLoggable("tag", Log.DEBUG), Log.isLoggable("tag", Log.INFO),
                Log.isLoggable("loud", Log.VERBOSE), Log.isLoggable("mute", Log.ASSERT));
    }
}
