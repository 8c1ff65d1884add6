import static java.lang.invoke.MethodType.methodType;

import java.io.*;
import java.lang.invoke.*;
import java.util.function.*;

/** Lambdas that go through the JDK's own factory, and the frames that they hide. */
public class SerializedLambdas {
    interface Marker {}

    @SuppressWarnings("unchecked")
    static <T> T copy(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(value);
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void trace(String label) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) System.out.println(label + frame);
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Throwable {
        long step = args.length + 5;
        System.out.println(copy((LongUnaryOperator & Serializable & Marker) value -> value + step).applyAsLong(1));
        System.out.println(copy((Function<String, Integer> & Serializable) String::length).apply("four"));

        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle trace = lookup.findStatic(SerializedLambdas.class, "trace", methodType(void.class, String.class));
        CallSite site = LambdaMetafactory.metafactory(lookup, "accept", methodType(Consumer.class),
                methodType(void.class, Object.class), trace, trace.type());
        Consumer<String> spun = (Consumer<String>) site.getTarget().invokeExact();
        System.out.println(spun.getClass().isHidden() + " " + spun.getClass().getNestHost());
        spun.accept("spun ");
        trace.bindTo("bound ").invoke();
        MethodType joined = methodType(String.class, int.class, Object.class);
        System.out.println(StringConcatFactory.makeConcat(lookup, "join", joined).getTarget().invoke(1, "b"));
    }
}
