// jvm-only
// Every package that a loader lists can also be described, whatever classes were made at run time.
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Objects;

public class Packages {
    static void show(String when) {
        Package[] packages = Package.getPackages();
        System.out.println(when + ": " + Arrays.stream(packages).filter(Objects::isNull).count() + " null, "
                + Arrays.stream(packages).filter(it -> it.getName().matches("java\\.lang|.*proxy.*")).toList());
    }

    public static void main(String[] args) {
        show("at first");
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        show("after a proxy in the boot loader");
        FunctionalInterface.class.getAnnotations();
        show("after reading annotations");
    }
}
