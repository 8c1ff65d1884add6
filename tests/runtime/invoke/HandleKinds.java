import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.*;

/** Each kind of direct method handle, and the ways in which looking one up fails. */
public class HandleKinds {
    interface Shape {
        double area();
        default String label() { return "shape"; }
        static String kind() { return "static in an interface"; }
    }

    abstract static class Base implements Shape {
        String name() { return "base"; }
        final long fixed(long a, int b) { return a * b; }
    }

    static class Square extends Base {
        static long made;
        static volatile String note = "none";
        byte side;
        Square(int side) { this.side = (byte) side; made++; }
        public double area() { return side * side; }
        @Override String name() { return "square"; }
        private char secret() { return 's'; }
        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    static class Late {
        static { System.out.println("Late is initialised"); }
        static int twice(int value) { return 2 * value; }
    }

    static String many(int a, long b, float c, double d, Object e, boolean f, char g, short h, byte i, long j) {
        return "" + a + b + c + d + e + f + g + h + i + j;
    }

    interface Attempt { Object run() throws Throwable; }

    static void show(Attempt attempt) {
        try {
            System.out.println(attempt.run());
        } catch (Throwable thrown) {
            System.out.println(thrown.toString().replaceAll("@[0-9a-fx]+", ""));
            if (thrown.getCause() != null) System.out.println("  from " + thrown.getCause());
        }
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = Square.lookup();
        MethodType text = methodType(String.class);
        Square square = (Square) lookup.findConstructor(Square.class, methodType(void.class, int.class)).invokeExact(3);
        show(() -> (String) lookup.findVirtual(Base.class, "name", text).invokeExact((Base) square));
        show(() -> lookup.findSpecial(Base.class, "name", text, Square.class).invoke(square));
        show(() -> lookup.findVirtual(Base.class, "fixed", methodType(long.class, long.class, int.class)).invoke(square, 1L << 40, 3));
        show(() -> lookup.findVirtual(Square.class, "secret", methodType(char.class)).invoke(square));
        show(() -> lookup.findVirtual(Shape.class, "area", methodType(double.class)).invoke(square));
        show(() -> lookup.findVirtual(Base.class, "area", methodType(double.class)).invoke(square));
        show(() -> lookup.findVirtual(Square.class, "label", text).invoke(square));
        show(() -> lookup.findStatic(Shape.class, "kind", text).invoke());
        show(() -> lookup.findVirtual(List.class, "toString", text).invoke(Arrays.asList(1, 2)));
        show(() -> ((int[]) lookup.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[4])).length);
        show(() -> lookup.findStatic(HandleKinds.class, "many", MethodType.fromMethodDescriptorString(
                "(IJFDLjava/lang/Object;ZCSBJ)Ljava/lang/String;", null)).invoke(1, 2L, 3f, 4d, "e", true, 'g', (short) -8, (byte) -9, 10L));

        lookup.findSetter(Square.class, "side", byte.class).invokeExact(square, (byte) -5);
        show(() -> lookup.findGetter(Square.class, "side", byte.class).invoke(square));
        lookup.findStaticSetter(Square.class, "note", String.class).invokeExact("set");
        show(() -> Square.note + lookup.findStaticGetter(Square.class, "made", long.class).invoke());

        MethodHandle twice = lookup.findStatic(Late.class, "twice", methodType(int.class, int.class));
        show(() -> "found " + twice);
        show(() -> (int) twice.invokeExact(21));
        show(() -> (long) twice.invokeExact(21));
        show(() -> twice.invoke("21"));

        show(() -> lookup.unreflect(Shape.class.getMethod("area")).invoke(square));
        show(() -> lookup.unreflectGetter(Square.class.getDeclaredField("note")).invoke());
        show(() -> ((Shape) lookup.unreflectConstructor(Square.class.getDeclaredConstructor(int.class)).invoke(4)).area());
        show(() -> lookup.revealDirect(lookup.findVirtual(Square.class, "label", text)));
        show(() -> lookup.revealDirect(lookup.findVirtual(Square.class, "secret", methodType(char.class))));
        show(() -> MethodHandles.reflectAs(java.lang.reflect.Method.class, twice));
        show(() -> lookup.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("HandleKinds"));
        show(() -> lookup.findVirtual(MethodHandle.class, "invoke", methodType(int.class, int.class)).invoke(twice, 4));
        show(() -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(twice, (Object) new Object[] {1}));

        show(() -> lookup.findVirtual(Base.class, "name", text).invoke((Base) null));
        show(() -> lookup.findVirtual(Square.class, "absent", text));
        show(() -> lookup.findStatic(Square.class, "name", text));
        show(() -> lookup.findVirtual(Shape.class, "kind", text));
        show(() -> lookup.findConstructor(Square.class, methodType(void.class)));
        show(() -> lookup.findGetter(Square.class, "absent", int.class));
        show(() -> lookup.findGetter(Square.class, "made", long.class));
        show(() -> lookup.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        show(() -> lookup.findGetter(String.class, "hash", int.class));
        show(() -> lookup.findSpecial(Base.class, "area", methodType(double.class), Square.class));
        show(() -> lookup.findConstructor(Base.class, methodType(void.class)).invoke());
    }
}
