// jvm-only
// args: -cp {files}/classes:{files}/own.jar
// A program's own version of a built-in class is the one that it gets.
import android.util.Log;

public class OwnLog {
    public static void main(String[] args) {
        Log.i("tag", "message");
        System.out.println(Log.class.getClassLoader() == OwnLog.class.getClassLoader());
    }
}
