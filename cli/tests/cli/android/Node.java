import android.app.ActivityThread;
import android.content.Context;
import java.io.ByteArrayInputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Base64;
import java.util.Scanner;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import wf.bitcoin.krotjson.JSON;

/** The values are from bzip2, from FIPS 180, and from the inputs. */
public class Node {
    static final String BZIPPED = "QlpoOTFBWSZTWSI3MMcAAALRgAAQQAA7DJQAIAAhKhpozIQNA0PighD9RQxPBdyRThQkCI3MMcA=";

    public static void main(String[] args) throws Exception {
        System.out.println(new Scanner(new BZip2CompressorInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(BZIPPED)))).nextLine());
        System.out.println(JSON.stringify(JSON.parse("{\"blocks\": [1, 2.5, null], \"main\": true}")));
        Files.write(Paths.get("abc"), "abc".getBytes());
        System.out.println(call("sha256Hex", String.class, "abc"));

        Context context = ActivityThread.currentApplication();
        String settings = (String) call("getBitcoinConf", Context.class, context);
        Files.createDirectories(Paths.get(settings).getParent());
        System.out.println(context.getPackageName() + " " + call("isTestnet", Context.class, context));
        Files.write(Paths.get(settings), "testnet=1\n".getBytes());
        System.out.println(call("isTestnet", Context.class, context));
    }

    /** Its class is not public. */
    static Object call(String name, Class<?> type, Object argument) throws Exception {
        Method method = Class.forName("com.greenaddress.abcore.Utils").getDeclaredMethod(name, type);
        method.setAccessible(true);
        return method.invoke(null, argument);
    }
}
