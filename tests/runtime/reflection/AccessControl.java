// jvm-only
// releases: 17 21
// args: -Djava.security.manager=allow
import java.security.*;
import java.util.List;

/** What the security manager and the access controller see of the stack. */
@SuppressWarnings("removal")
public class AccessControl {
    static class Context extends SecurityManager {
        List<Class<?>> classes() { return List.of(getClassContext()); }
    }

    public static void classes() {
        System.out.println(new Context().classes().subList(0, 2));
    }

    static boolean mayExit(AccessControlContext context) {
        try {
            context.checkPermission(new RuntimePermission("exitVM"));
            return true;
        } catch (AccessControlException e) {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        AccessControl.class.getMethod("classes").invoke(null);
        ((Runnable) AccessControl::classes).run();

        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        PrivilegedAction<AccessControlContext> current = AccessController::getContext;
        PrivilegedAction<AccessControlContext> nested = () -> AccessController.doPrivileged(current);
        System.out.println(mayExit(current.run()) + " " + mayExit(AccessController.doPrivileged(current, nothing))
            + " " + mayExit(AccessController.doPrivileged(nested, nothing)));
    }
}
