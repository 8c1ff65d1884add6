// jvm-only
// args: -ea:Callers$Checked -ea:java.util... -da:java.util.concurrent...
import java.lang.StackWalker.Option;
import java.lang.invoke.*;
import java.util.*;
import java.util.function.Supplier;

/** Who is calling: StackWalker, and the assertions that the options enable. */
public class Callers {
    static class Checked {}
    static class Asker {
        public static Class<?> caller() { return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass(); }
    }

    public static void walk() {
        StackWalker.getInstance().forEach(frame -> System.out.println(frame + " " + frame.getByteCodeIndex()));
        StackWalker.getInstance(Set.of(Option.SHOW_REFLECT_FRAMES, Option.RETAIN_CLASS_REFERENCE))
            .forEach(frame -> System.out.println(frame.getDeclaringClass() + " " + frame.getMethodType() + " " + frame.getDescriptor() + " " + frame.isNativeMethod() + " " + frame.getLineNumber()));
    }

    static long depth(int more) {
        return more > 0 ? depth(more - 1) : StackWalker.getInstance().walk(frames -> frames.filter(frame -> Asker.caller() == Callers.class).count());
    }

    public static void main(String[] args) throws Throwable {
        Callers.class.getMethod("walk").invoke(null);
        ((Runnable) Callers::walk).run();
        System.out.println(depth(100));
        System.out.println(Asker.class.getMethod("caller").invoke(null) + " " + ((Supplier<Class<?>>) Asker::caller).get() + " "
            + MethodHandles.lookup().findStatic(Asker.class, "caller", MethodType.methodType(Class.class)).invoke());
        System.out.println(MethodHandles.class.getMethod("lookup").invoke(null));

        for (Class<?> c : List.of(Callers.class, Checked.class, List.class, Supplier.class, java.util.concurrent.Future.class, String.class)) {
            System.out.print(c.desiredAssertionStatus() + " ");
        }
        Callers.class.getClassLoader().setClassAssertionStatus("Callers$Asker", true);
        System.out.println(Asker.class.desiredAssertionStatus() + " " + Checked.class.desiredAssertionStatus() + " " + Callers.class.desiredAssertionStatus());
    }
}
