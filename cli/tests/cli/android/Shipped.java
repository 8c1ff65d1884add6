import android.app.ActivityThread;
import android.content.Context;
import android.content.SharedPreferences;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Scanner;
import org.json.JSONObject;

/** Uses what lies in its APK beside its code. */
public class Shipped {
    static native int answer();

    public static void main(String[] args) throws Exception {
        new JSONObject();
        Context context = ActivityThread.currentApplication();
        String word = new Scanner(context.getAssets().open("words/first.txt")).next();
        byte[] digest = MessageDigest.getInstance("MD5").digest("héllo".getBytes());
        System.out.println(args[0] + " " + word + " " + new BigInteger(1, digest).toString(16));

        System.loadLibrary("shipped");
        System.out.print(Arrays.toString(context.getAssets().list("words")) + " " + answer());
        try {
            System.loadLibrary("foreign");
        } catch (UnsatisfiedLinkError expected) {
            System.out.println(" no foreign");
        }

        SharedPreferences kept = context.getSharedPreferences("kept", Context.MODE_PRIVATE);
        kept.edit().putInt("runs", kept.getInt("runs", 0) + 1).apply();
        System.out.println("run " + kept.getInt("runs", 0));
    }
}
