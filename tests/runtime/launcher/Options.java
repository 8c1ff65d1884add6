// args: -Dplain=1 -Dempty -Dtwice=first -Dtwice=second=half -ea -da:Options$Quiet -Xmx64m -Xss2m
// args: --add-opens java.base/java.util=ALL-UNNAMED -XX:+UseSerialGC -server -Xshare:auto
import java.util.ArrayList;

/** The launcher's options reach the program. */
public class Options {
    static class Quiet {}

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"plain", "empty", "twice", "sun.java.command", "sun.java.launcher"}) {
            System.out.println(name + "=" + System.getProperty(name));
        }
        for (Class<?> type : new Class<?>[] {Options.class, Quiet.class, String.class}) {
            System.out.println(type + " asserts: " + type.desiredAssertionStatus());
        }
        System.out.println(Runtime.getRuntime().maxMemory() <= 64 << 20);
        ArrayList.class.getDeclaredField("size").setAccessible(true);
        System.exit(args.length + 3);
    }
}
