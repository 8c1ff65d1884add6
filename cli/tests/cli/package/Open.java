import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Scanner;
import java.util.function.IntSupplier;
import javax.crypto.Cipher;
import org.json.JSONObject;

/** Does what a closed world would need to be told of, and what reads the JDK's own files. */
public class Open {
    static native int answer();

    public static void main(String[] args) throws Exception {
        System.out.println(Arrays.toString(args) + " " + System.getProperty("built.in") + " " + (Runtime.getRuntime().maxMemory() >> 20));
        Class<?> tree = Class.forName("java.util.concurrent." + "ConcurrentSkipListSet".trim());
        System.out.println(tree.getMethod("isEmpty").invoke(tree.getConstructor().newInstance()));
        IntSupplier proxy = (IntSupplier) Proxy.newProxyInstance(null, new Class<?>[] {IntSupplier.class}, (self, method, none) -> 3);
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            sum += proxy.getAsInt();
        }
        System.out.println(sum + " " + new Scanner(Open.class.getResourceAsStream("/notes/resource.txt")).next());
        System.out.println(Instant.ofEpochSecond(0).atZone(ZoneId.of("Asia/Tokyo")).getHour() + " " + Cipher.getMaxAllowedKeyLength("AES"));
        System.out.println(new JSONObject("{a: 1}") + " " + Files.isRegularFile(Paths.get(System.getProperty("java.home"), "release")));
        System.out.println(new Scanner(new ProcessBuilder("/bin/echo", "child").start().getInputStream()).next());
        System.loadLibrary("shipped");
        System.out.println(answer());
        try {
            ClassLoader.getSystemClassLoader().getParent().loadClass("java.sql." + "Date".trim());
        } catch (ClassNotFoundException omitted) {
            System.out.println(omitted.getMessage());
        }
    }
}
