// jvm-only
import java.io.*;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** Records, sealed classes, nests and type annotations. */
public class Modern {
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE) @interface Use { int value(); }
    @Retention(RetentionPolicy.RUNTIME) @interface Note { String value(); }

    sealed interface Shape permits Square, Circle {}
    record Square(@Note("side") int side, @Use(1) List<@Use(2) String> names) implements Shape, Serializable {
        Square {}
    }
    record Circle() implements @Use(3) Shape {}

    Map<@Use(4) String, int @Use(5) []> field;
    <T extends @Use(6) Number> @Use(7) T method(@Use(8) Modern this, @Use(9) T value) throws @Use(10) Exception { return value; }

    public static void main(String[] args) throws Exception {
        for (Class<?> c : List.of(Modern.class, Shape.class, Square.class, Circle.class, int.class, Square[].class)) {
            System.out.println(c + " " + c.isRecord() + c.isSealed() + c.isHidden() + " " + Arrays.toString(c.getPermittedSubclasses())
                + " " + c.getNestHost() + " " + Arrays.toString(c.getNestMembers()) + " " + c.isNestmateOf(Use.class)
                + " " + Arrays.toString(c.getRecordComponents()) + " " + Arrays.toString(c.getAnnotatedInterfaces()));
        }
        Square square = new Square(2, List.of("a"));
        for (RecordComponent part : Square.class.getRecordComponents()) {
            System.out.println(part.getName() + " " + part.getGenericType() + " " + part.getAnnotatedType() + " "
                + Arrays.toString(part.getAnnotations()) + " " + part.getAccessor().invoke(square));
        }
        System.out.println(Arrays.toString(Square.class.getDeclaredConstructors()[0].getParameters()));
        Field side = Square.class.getDeclaredField("side");
        side.setAccessible(true);
        try {
            side.setInt(square, 3);
        } catch (IllegalAccessException e) {
            System.out.println(e);
        }
        Method method = Modern.class.getDeclaredMethod("method", Number.class);
        System.out.println(Modern.class.getDeclaredField("field").getAnnotatedType() + " " + method.getAnnotatedReturnType() + " "
            + method.getAnnotatedReceiverType() + Arrays.toString(method.getAnnotatedParameterTypes())
            + Arrays.toString(method.getAnnotatedExceptionTypes()) + Arrays.toString(method.getTypeParameters()[0].getAnnotatedBounds()));

        Runnable lambda = () -> {};
        Class<?> hidden = lambda.getClass();
        System.out.println(hidden.getDeclaredFields().length + " fields");
        System.out.println(hidden.isHidden() + " " + hidden.isSynthetic() + " " + hidden.getNestHost() + " " + hidden.getCanonicalName()
            + " " + hidden.getModifiers() + " " + hidden.getEnclosingClass());

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(square); }
        System.out.println(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }
}
