import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.*;

/** Handles that are built from others, and call sites whose targets change. */
public class Combinators {
    static int add(int a, int b) { return a + b; }
    static boolean isEven(int value) { return value % 2 == 0; }
    static int fail(int value) { throw new IllegalStateException("at " + value); }
    static int recover(IllegalStateException thrown, int value) {
        for (StackTraceElement frame : thrown.getStackTrace()) System.out.println(frame);
        return -value;
    }
    static int cleanUp(Throwable thrown, int result) { return result + 1000; }

    static MethodHandle find(String name, Class<?> result, Class<?>... params) throws Exception {
        return lookup().findStatic(Combinators.class, name, methodType(result, params));
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle add = find("add", int.class, int.class, int.class);
        MethodHandle next = insertArguments(add, 0, 1);
        MethodHandle doubled = permuteArguments(add, next.type(), 0, 0);
        MethodHandle choice = guardWithTest(find("isEven", boolean.class, int.class), next, doubled);
        // Enough calls for the JDK to spin a form for this handle alone.
        int sum = 0;
        for (int i = 0; i < 300; i++) sum += (int) choice.invokeExact(i);
        System.out.println(sum);

        System.out.println(filterReturnValue(filterArguments(add, 0, next, doubled), next).invoke(1, 2));
        System.out.println(foldArguments(add, next).invoke(5));
        System.out.println(add.asSpreader(int[].class, 2).invoke(new int[] {3, 4}));
        System.out.println(add.invokeWithArguments(List.of(5, (short) 6)));
        System.out.println(catchException(find("fail", int.class, int.class), IllegalStateException.class,
                find("recover", int.class, IllegalStateException.class, int.class)).invoke(7));
        System.out.println(tryFinally(next, find("cleanUp", int.class, Throwable.class, int.class)).invoke(1));
        System.out.println(countedLoop(constant(int.class, 10), constant(int.class, 0), add).invoke());
        System.out.println(arrayElementGetter(double[].class).invoke(new double[] {1.5}, 0));
        System.out.println(lookup().findStatic(Arrays.class, "asList", methodType(List.class, Object[].class)).invoke(1, "b", 3.0));

        for (CallSite site : List.of(new MutableCallSite(next), new VolatileCallSite(next))) {
            MethodHandle invoker = site.dynamicInvoker();
            System.out.println((int) invoker.invokeExact(10));
            site.setTarget(doubled);
            System.out.println((int) invoker.invokeExact(10));
        }
        SwitchPoint point = new SwitchPoint();
        MethodHandle guarded = point.guardWithTest(next, doubled);
        System.out.println(guarded.invoke(7));
        SwitchPoint.invalidateAll(new SwitchPoint[] {point});
        System.out.println(guarded.invoke(7));
    }
}
