// jvm-only
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.function.*;

/** Hidden classes and lambda classes: their names, nests, data and references to themselves. */
public class HiddenClasses {
    private static String secret = "secret";

    public static class Template implements Supplier<Object> {
        static int instances;
        final int number = ++instances;

        public Object get() {
            try {
                Object data = MethodHandles.classData(MethodHandles.lookup(), "_", Object.class);
                boolean isSelf = new Template().getClass() == getClass() && Template.class == getClass();
                return data + " " + number + " " + isSelf + " " + secret;
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }
    }

    static class Defined {}

    static byte[] bytes(String name) throws Exception {
        return HiddenClasses.class.getResourceAsStream("HiddenClasses$" + name + ".class").readAllBytes();
    }

    static void show(Object value) {
        System.out.println(String.valueOf(value).replaceAll("0x[0-9a-f]{16}", "0x").replaceAll("Lambda\\$\\d+", "Lambda"));
    }

    static void describe(Class<?> type) {
        show(type.getName() + " " + type.isHidden() + " " + type.getNestHost() + " " + type.getCanonicalName());
        show(type.arrayType().getName() + " " + type.arrayType().isHidden() + " " + type.descriptorString());
        show(type.getClassLoader().getName() + " " + (type.getProtectionDomain() == HiddenClasses.class.getProtectionDomain()));
        try {
            show(Class.forName(type.getName()));
        } catch (ClassNotFoundException e) {
            show(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Lookup lookup = MethodHandles.lookup();
        byte[] template = bytes("Template");
        for (Lookup hidden : new Lookup[] {
            lookup.defineHiddenClassWithClassData(template, "data", true, Lookup.ClassOption.NESTMATE),
            lookup.defineHiddenClass(template, false, Lookup.ClassOption.NESTMATE),
            lookup.defineHiddenClass(template, true),
        }) {
            describe(hidden.lookupClass());
            try {
                show(((Supplier<?>) hidden.lookupClass().getConstructor().newInstance()).get());
            } catch (IllegalAccessError e) {
                show(e.getClass());
            }
        }
        show(Template.instances);
        show(lookup.defineClass(bytes("Defined")) == Defined.class);
        int captured = args.length;
        IntSupplier capturing = () -> captured;
        describe(capturing.getClass());
        describe(((Supplier<String>) () -> secret).getClass());
    }
}
