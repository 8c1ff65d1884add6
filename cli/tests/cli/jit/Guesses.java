import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;

public class Guesses {
    static final MethodType TYPE = MethodType.methodType(int.class, int.class);
    static final MutableCallSite SITE = new MutableCallSite(TYPE);
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static Object kept;

    static int one(int number) {
        return 1;
    }

    static int two(int number) {
        return 2;
    }

    static int rarely(int number) {
        return number < 4000 ? number : Math.floorDiv(number, number) * 499 + 1;
    }

    static int throughSite(int number) throws Throwable {
        return (int) INVOKER.invokeExact(number);
    }

    static int boxing(int number) {
        Integer box = number;
        if (number < 0) {
            kept = box;
        }
        return box - number + 1;
    }

    /** The handle is no constant, so each method is compiled by itself. */
    static int sum(String name, int count) throws Throwable {
        MethodHandle method = MethodHandles.lookup().findStatic(Guesses.class, name, TYPE);
        int sum = 0;
        for (int number = 0; number < count; number++) {
            sum += (int) method.invokeExact(number);
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        int sites = 0;
        for (String target : new String[] {"one", "two"}) {
            SITE.setTarget(MethodHandles.lookup().findStatic(Guesses.class, target, TYPE));
            sites += sum("throughSite", 80_000);
        }
        System.out.println(sum("rarely", 9000) + " " + sites + " " + sum("boxing", 100_000));
    }
}
