// dex-only
// args: -cp {files}/library.jar:absent::{files}/classes.dex:{files}/resources
// One PathClassLoader has the whole class path, if any of that is DEX.
import java.util.Collections;
import java.util.ServiceLoader;
import java.util.spi.ToolProvider;

public class SystemLoader {
    public static class Service {
        String name() {
            return "the service";
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        System.out.println(loader.getClass());
        System.out.println("defines this: " + (SystemLoader.class.getClassLoader() == loader));
        System.out.println("context: " + (Thread.currentThread().getContextClassLoader() == loader));
        System.out.println(System.getProperty("java.class.path").replace(System.getProperty("test.files"), ""));
        for (Service service : ServiceLoader.load(Service.class)) {
            System.out.println(service.name() + ": " + (service.getClass().getClassLoader() == loader));
        }
        System.out.println("resources: " + Collections.list(ClassLoader.getSystemResources("Provider.class")).size());
        System.out.println(Class.forName("com.sun.tools.javac.Main").getModule());
        System.out.println(ToolProvider.findFirst("jar").get().name());
    }
}
