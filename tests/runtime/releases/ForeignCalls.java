// jvm-only
// releases: 21 25
// args: --enable-native-access=ALL-UNNAMED
// args on 21: --enable-preview
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.Arrays;

/** Downcalls and upcalls pass every kind of value as C does. */
public class ForeignCalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.ofAuto();
    static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_INT, JAVA_FLOAT);
    static final StructLayout POINT = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
    static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));

    static MethodHandle down(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).find(name).orElseThrow(), type, options);
    }

    static MemorySegment up(String name, FunctionDescriptor type) throws ReflectiveOperationException {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(ForeignCalls.class, name, type.toMethodType()), type, ARENA);
    }

    static MemorySegment copy(MemorySegment values) {
        return ARENA.allocate(values.byteSize(), 8).copyFrom(values);
    }

    static void scalars() throws Throwable {
        MethodHandle negate = down("negate", FunctionDescriptor.of(JAVA_BYTE, JAVA_BYTE));
        int sum = 0;
        for (int i = 0; i < 3000; i++) sum += (byte) negate.invokeExact((byte) i);
        System.out.println(sum);
        MemoryLayout i = JAVA_INT, d = JAVA_DOUBLE, l = JAVA_LONG, f = JAVA_FLOAT;
        System.out.println(down("many", FunctionDescriptor.of(d, i, d, l, f, JAVA_SHORT, d, i, d, l, d, i, d, i, d, i, d, l, f, i, d))
            .invoke(1, 2.5, 3L << 33, 4.25f, (short) -5, 6.0, 7, 8.0, 9L, 10.0, 11, 12.0, 13, 14.0, 15, 16.0, -17L, 18.5f, -19, 20.5));
        System.out.println(down("total", FunctionDescriptor.of(d, i, l, d, l, d), Linker.Option.firstVariadicArg(1)).invoke(2, 1L, 0.5, 20L, 0.25));
        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        Object status = down("fail", FunctionDescriptor.of(i, i), Linker.Option.captureCallState("errno")).invoke(state, 34);
        System.out.println(status + " " + state.get(JAVA_INT, 0));
    }

    static void structs() throws Throwable {
        MemorySegment mixed = copy(MemorySegment.ofArray(new int[] {21, Float.floatToIntBits(1.25f)}));
        mixed = (MemorySegment) down("twice", FunctionDescriptor.of(MIXED, MIXED)).invoke(ARENA, mixed);
        System.out.println(mixed.get(JAVA_INT, 0) + " " + mixed.get(JAVA_FLOAT, 4));
        Object point = down("flip", FunctionDescriptor.of(POINT, POINT)).invoke(ARENA, copy(MemorySegment.ofArray(new double[] {1, 2})));
        System.out.println(Arrays.toString(((MemorySegment) point).toArray(JAVA_DOUBLE)));
        Object large = down("reverse", FunctionDescriptor.of(LARGE, LARGE)).invoke(ARENA, copy(MemorySegment.ofArray(new long[] {1, 2, 3, 4, 5})));
        System.out.println(Arrays.toString(((MemorySegment) large).toArray(JAVA_LONG)));
    }

    static int compare(MemorySegment one, MemorySegment other) {
        System.gc();
        return Integer.compare(one.get(JAVA_INT, 0), other.get(JAVA_INT, 0));
    }

    static MemorySegment scale(MemorySegment point, int factor) {
        System.out.println(Arrays.stream(new Throwable().getStackTrace()).anyMatch(it -> it.getMethodName().equals("upcalls")));
        return copy(MemorySegment.ofArray(Arrays.stream(point.toArray(JAVA_DOUBLE)).map(it -> it * factor).toArray()));
    }

    static long digits(long a, long b, long c, long d, long e, long f, long g, long h, long i, float j) {
        return Long.parseLong("" + a + b + c + d + e + f + g + h + i + (int) j);
    }

    static MemorySegment greet(MemorySegment argument) {
        System.out.println("daemon: " + Thread.currentThread().isDaemon());
        return argument;
    }

    static void upcalls() throws Throwable {
        MemoryLayout l = JAVA_LONG, ofInt = ADDRESS.withTargetLayout(JAVA_INT);
        MemorySegment numbers = copy(MemorySegment.ofArray(new int[] {4, -1, 3}));
        down("qsort", FunctionDescriptor.ofVoid(ADDRESS, l, l, ADDRESS))
            .invoke(numbers, 3L, 4L, up("compare", FunctionDescriptor.of(JAVA_INT, ofInt, ofInt)));
        System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));
        System.out.println(down("with_point", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS))
            .invoke(up("scale", FunctionDescriptor.of(POINT, POINT, JAVA_INT))));
        System.out.println(down("with_many", FunctionDescriptor.of(l, ADDRESS))
            .invoke(up("digits", FunctionDescriptor.of(l, l, l, l, l, l, l, l, l, l, JAVA_FLOAT))));
        down("on_new_thread", FunctionDescriptor.ofVoid(ADDRESS)).invoke(up("greet", FunctionDescriptor.of(ADDRESS, ADDRESS)));
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("ForeignCalls");
        scalars();
        structs();
        upcalls();
    }
}
