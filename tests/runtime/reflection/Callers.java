// jvm-only
// args: -Djava.security.manager=allow -ea:Callers$Checked -ea:java.util... -da:java.util.concurrent...
import java.lang.StackWalker.Option;
import java.lang.invoke.*;
import java.security.*;
import java.util.*;
import java.util.function.Supplier;

/** Who is calling: StackWalker, access control, and the assertions that the options enable. */
@SuppressWarnings("removal")
public class Callers {
    static class Checked {}
    static class Asker {
        public static Class<?> caller() { return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass(); }
    }
    static class Context extends SecurityManager {
        List<Class<?>> classes() { return List.of(getClassContext()); }
    }

    public static void walk() {
        StackWalker.getInstance().forEach(frame -> System.out.println(frame + " " + frame.getByteCodeIndex() + " " + frame.getDescriptor()));
        StackWalker.getInstance(Set.of(Option.SHOW_REFLECT_FRAMES, Option.RETAIN_CLASS_REFERENCE))
            .forEach(frame -> System.out.println(frame.getDeclaringClass() + " " + frame.getMethodType() + " " + frame.isNativeMethod() + " " + frame.getLineNumber()));
        System.out.println(new Context().classes().subList(0, 2));
    }

    static long depth(int more) {
        return more > 0 ? depth(more - 1) : StackWalker.getInstance().walk(frames -> frames.filter(frame -> Asker.caller() == Callers.class).count());
    }

    static boolean mayExit(AccessControlContext context) {
        try {
            context.checkPermission(new RuntimePermission("exitVM"));
            return true;
        } catch (AccessControlException e) {
            return false;
        }
    }

    public static void main(String[] args) throws Throwable {
        Callers.class.getMethod("walk").invoke(null);
        ((Runnable) Callers::walk).run();
        System.out.println(depth(100));
        System.out.println(Asker.class.getMethod("caller").invoke(null) + " " + ((Supplier<Class<?>>) Asker::caller).get() + " "
            + MethodHandles.lookup().findStatic(Asker.class, "caller", MethodType.methodType(Class.class)).invoke());
        System.out.println(MethodHandles.class.getMethod("lookup").invoke(null));

        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        PrivilegedAction<AccessControlContext> current = AccessController::getContext;
        PrivilegedAction<AccessControlContext> nested = () -> AccessController.doPrivileged(current);
        System.out.println(mayExit(current.run()) + " " + mayExit(AccessController.doPrivileged(current, nothing))
            + " " + mayExit(AccessController.doPrivileged(nested, nothing)));

        for (Class<?> c : List.of(Callers.class, Checked.class, List.class, Supplier.class, java.util.concurrent.Future.class, String.class)) {
            System.out.print(c.desiredAssertionStatus() + " ");
        }
        Callers.class.getClassLoader().setClassAssertionStatus("Callers$Asker", true);
        System.out.println(Asker.class.desiredAssertionStatus() + " " + Checked.class.desiredAssertionStatus() + " " + Callers.class.desiredAssertionStatus());
    }
}
