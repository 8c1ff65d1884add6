// args: --android
import static android.util.Base64.CRLF;
import static android.util.Base64.DEFAULT;
import static android.util.Base64.NO_CLOSE;
import static android.util.Base64.NO_PADDING;
import static android.util.Base64.NO_WRAP;
import static android.util.Base64.URL_SAFE;

import android.util.Base64;
import java.util.Arrays;

public class Base64Flags {
    public static void main(String[] args) {
        byte[] bytes = {-5, -1, -2, 65};
        for (int flags : new int[] {DEFAULT, NO_PADDING, NO_WRAP, CRLF, CRLF | NO_WRAP, URL_SAFE, NO_CLOSE}) {
            String text = Base64.encodeToString(bytes, flags);
            System.out.println(escape(text) + " " + Arrays.equals(Base64.decode(text, flags), bytes));
        }
        System.out.println(escape(new String(Base64.encode(bytes, 3, 1, DEFAULT))));
        for (int length : new int[] {0, 57, 58}) {
            System.out.println(escape(Base64.encodeToString(new byte[length], DEFAULT).replace("A".repeat(76), "LINE")));
        }
        for (String text : new String[] {"", "QQ", "Q Q\n=\t=", "QUI=", "Q-_\u00e9UI", "Q", "QQ=", "QUI==", "QQ==QQ", "="}) {
            try {
                System.out.println(Arrays.toString(Base64.decode(text, DEFAULT)));
            } catch (IllegalArgumentException bad) {
                System.out.println(text + ": " + bad.getMessage());
            }
        }
        System.out.println(Arrays.toString(Base64.decode("AAQUIAA".getBytes(), 2, 3, DEFAULT)));
    }

    static String escape(String text) {
        return "<" + text.replace("\r", "\\r").replace("\n", "\\n") + ">";
    }
}
