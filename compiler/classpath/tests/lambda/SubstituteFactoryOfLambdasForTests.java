import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Field;
import java.nio.file.*;
import sun.misc.Unsafe;

/**
 * Links lambda sites to the class files that the test has written, and makes their instances as
 * compiled code does. Its name is as long as the real factory's, which the test overwrites with it.
 */
public class SubstituteFactoryOfLambdasForTests {
    public static CallSite metafactory(Lookup host, String name, MethodType factory,
            MethodType erased, MethodHandle implementation, MethodType dynamic) throws Exception {
        return altMetafactory(host, name, factory, erased, implementation, dynamic);
    }

    public static CallSite altMetafactory(Lookup host, String name, MethodType factory, Object... args)
            throws Exception {
        String key = String.join(" ", host.lookupClass().getName(), name,
                factory.toMethodDescriptorString(),
                host.revealDirect((MethodHandle) args[1]).getName(),
                ((MethodType) args[2]).toMethodDescriptorString(), "" + args.length);
        int line = Files.readAllLines(Path.of("sites")).indexOf(key);
        if (line < 0) {
            return LambdaMetafactory.altMetafactory(host, name, factory, args);
        }
        byte[] bytes = Files.readAllBytes(Path.of(line + ".lambda"));
        Class<?> lambda = host.defineHiddenClass(bytes, true, Lookup.ClassOption.NESTMATE).lookupClass();
        MethodHandle make = MethodHandles.lookup().findStatic(MethodHandles.lookup().lookupClass(),
                "instance", MethodType.methodType(Object.class, Class.class, Object[].class));
        return new ConstantCallSite(
                make.bindTo(lambda).asCollector(Object[].class, factory.parameterCount()).asType(factory));
    }

    static Object instance(Class<?> lambda, Object[] captured) throws Exception {
        Field[] fields = lambda.getDeclaredFields();
        if (captured.length == 0) {
            return fields[0].get(null);
        }
        Field unsafe = Unsafe.class.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        Object instance = ((Unsafe) unsafe.get(null)).allocateInstance(lambda);
        for (int index = 0; index < captured.length; index++) {
            fields[index].set(instance, captured[index]);
        }
        return instance;
    }
}
