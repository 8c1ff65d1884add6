// jvm-only
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * Classes that were compiled against others than they meet. Each case runs in a loader that serves
 * `NewX` under the name `OldX`.
 */
public class Linkage {
    public static class OldMembers {
        public static int missing, instance, hidden, guarded, constant;
        public int shared;
        public OldMembers() {}
        public OldMembers(int absent) {}
        public static void missing(int[] a, String b) {}
        public static void instance() {}
        public void shared() {}
        public static long hidden() { return 0; }
    }
    public static class NewMembers {
        public int instance;
        public static int shared;
        private static int hidden;
        public static final int constant = Integer.parseInt("1");
        public void instance() {}
        public static void shared() {}
        private static long hidden() { return 0; }
    }
    public static class MissingField { public MissingField() { OldMembers.missing++; } }
    public static class InstanceField { public InstanceField() { OldMembers.instance++; } }
    public static class StaticField { public StaticField() { new OldMembers().shared++; } }
    public static class PrivateField { public PrivateField() { OldMembers.hidden++; } }
    public static class FinalField { public FinalField() { OldMembers.constant = 2; } }
    public static class MissingMethod { public MissingMethod() { OldMembers.missing(null, null); } }
    public static class MissingConstructor { public MissingConstructor() { new OldMembers(1); } }
    public static class InstanceMethod { public InstanceMethod() { OldMembers.instance(); } }
    public static class StaticMethod { public StaticMethod() { new OldMembers().shared(); } }
    public static class PrivateMethod { public PrivateMethod() { OldMembers.hidden(); } }

    public static class OldClass { public static void run() {} public void call() {} }
    public interface NewClass { static void run() {} void call(); }
    public static class ExtendsInterface extends OldClass {}
    public static class NewsInterface { public NewsInterface() { new OldClass(); } }
    public static class StaticOnInterface { public StaticOnInterface() { OldClass.run(); } }
    public static class VirtualOnInterface { public VirtualOnInterface() { ((OldClass) null).call(); } }

    public interface OldFace { void call(); }
    public static class NewFace { public void call() {} }
    public static class ImplementsClass implements OldFace { public void call() {} }
    public static class InterfaceOnClass { public InterfaceOnClass() { ((OldFace) null).call(); } }

    public static class OldFinal {}
    public static final class NewFinal {}
    public static class ExtendsFinal extends OldFinal {}
    public static class OldFixed { public void call() {} }
    public static class NewFixed { public final void call() {} }
    public static class OverridesFinal extends OldFixed { public void call() {} }
    public static class OldSealed {}
    public static sealed class NewSealed permits Permitted {}
    public static final class Permitted extends NewSealed {}
    public static class ExtendsSealed extends OldSealed {}

    public static class OldGone {}
    public static class ExtendsMissing extends OldGone {}
    public static class UsesMissing { public UsesMissing() { new OldGone(); } }
    public static class OldCycle {}
    public static class NewCycle extends Circular {}
    public static class Circular extends OldCycle {}

    public interface OldTask { default void call() {} }
    public interface NewTask { void call(); }
    public static class LacksViaInterface implements OldTask { public LacksViaInterface() { ((OldTask) this).call(); } }
    public static class OldBase { public void call() {} }
    public abstract static class NewBase { public abstract void call(); }
    public static class LacksViaClass extends OldBase { public LacksViaClass() { call(); } }
    public static class LacksViaSuper extends OldBase { public LacksViaSuper() { super.call(); } }
    public interface Left { default void call() {} }
    public interface OldRight {}
    public interface NewRight { default void call() {} }
    public static class Conflict implements Left, OldRight { public Conflict() { call(); } }
    public static class OldWorker implements Runnable { public void run() {} }
    public static class NewWorker {}
    public static class Unimplemented { public Unimplemented() { Runnable it = new OldWorker(); it.run(); } }

    /** It stays with the application's loader, and so in another run-time package. */
    static class Kept { static void call() {} }
    public static class KeptOpen { protected static void guarded() {} static int packaged; }
    public static class OtherPackageClass { public OtherPackageClass() { Kept.call(); } }
    public static class OtherPackageSuper extends Kept {}
    public static class OtherPackageMethod { public OtherPackageMethod() { KeptOpen.guarded(); } }
    public static class OtherPackageField { public OtherPackageField() { KeptOpen.packaged++; } }
    public static class Inherits extends KeptOpen { public Inherits() { Runnable it = () -> guarded(); it.run(); } }

    static class Swapping extends ClassLoader {
        Swapping() { super("swapping", Linkage.class.getClassLoader()); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("Linkage$") || name.contains("Kept")) return super.loadClass(name, resolve);
            try (var in = getResourceAsStream(name.replace("$Old", "$New") + ".class")) {
                if (in == null) throw new ClassNotFoundException(name);
                // No class has a nest here, so the attribute that names its host is renamed.
                String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).replace("NestHost", "NoneHost");
                if (name.contains("$Old")) text = text.replace(name.replace("$Old", "$New"), name);
                byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static void main(String[] args) {
        String cases = """
            MissingField InstanceField StaticField PrivateField FinalField MissingMethod MissingConstructor
            InstanceMethod StaticMethod PrivateMethod ExtendsInterface NewsInterface StaticOnInterface
            VirtualOnInterface ImplementsClass InterfaceOnClass ExtendsFinal OverridesFinal ExtendsSealed
            ExtendsMissing UsesMissing Circular LacksViaInterface LacksViaClass LacksViaSuper Conflict
            Unimplemented OtherPackageClass OtherPackageSuper OtherPackageMethod OtherPackageField Inherits""";
        for (String name : cases.split("\\s")) {
            String outcome = "links";
            try {
                Class.forName("Linkage$" + name, true, new Swapping()).getConstructor().newInstance();
            } catch (Throwable t) {
                if (t instanceof java.lang.reflect.InvocationTargetException) t = t.getCause();
                outcome = t + (t.getCause() == null ? "" : " <- " + t.getCause());
            }
            // Releases word this one differently.
            if (name.equals("ExtendsSealed")) outcome = outcome.replaceAll(": .* ", ": ");
            System.out.println(name + ": " + outcome.replaceAll("@[0-9a-f]+", "@"));
        }
    }
}
