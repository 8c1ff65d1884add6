import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** Annotations with every kind of value, in every place that both formats have. */
public class Annotations {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface Everything {
        boolean z() default true;
        byte b() default -1;
        char c() default '\uffff';
        short s() default -300;
        int i() default 1 << 20;
        long j() default Long.MIN_VALUE;
        float f() default 1.5f;
        double d() default -0.0;
        String text() default "caf\u00e9\0";
        Class<?>[] types() default {void.class, int.class, String[].class, Map.Entry.class};
        ElementType kind() default ElementType.FIELD;
        Tag tag() default @Tag("default");
        long[] numbers() default {};
    }

    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Tags.class) @interface Tag { String value(); }
    @Retention(RetentionPolicy.RUNTIME) @interface Tags { Tag[] value(); }
    @Retention(RetentionPolicy.CLASS) @interface Invisible {}

    @Everything(z = false, b = 127, c = 'c', s = 1, i = -1, j = 1L << 40, f = Float.NaN, d = 1e100, text = "",
        types = Annotations.class, kind = ElementType.TYPE, tag = @Tag("given"), numbers = {1, -2})
    @Invisible
    static class Parent {
        @Tag("one") @Tag("two") int field;
        @Deprecated static String other;
        @Tag("constructor") Parent(@Invisible int first, @Tag("second") String second) {}
        @Everything void method(@Tag("a") int a, int b, @Tag("c") @Deprecated long c) {}
    }

    @Tag("child") static class Child extends Parent { Child() { super(0, ""); } }

    /** The order of annotations and of their elements is not specified. */
    static String text(Object value) throws Exception {
        List<String> parts = new ArrayList<>();
        if (value instanceof Annotation) {
            Class<?> type = ((Annotation) value).annotationType();
            for (Method element : type.getDeclaredMethods()) parts.add(element.getName() + "=" + text(element.invoke(value)));
            Collections.sort(parts);
            return type.getSimpleName() + parts;
        }
        if (value instanceof Character) return "char " + (int) (Character) value;
        if (value instanceof String) return Arrays.toString(((String) value).chars().toArray());
        if (value == null || !value.getClass().isArray()) return String.valueOf(value);
        for (int i = 0; i < Array.getLength(value); i++) parts.add(text(Array.get(value, i)));
        if (value.getClass() == Annotation[].class) Collections.sort(parts);
        return parts.toString();
    }

    public static void main(String[] args) throws Exception {
        Method method = Parent.class.getDeclaredMethod("method", int.class, int.class, long.class);
        Constructor<?> constructor = Parent.class.getDeclaredConstructors()[0];
        for (AnnotatedElement element : new AnnotatedElement[] {Parent.class, Child.class, Tag.class, int.class,
                Parent[].class, Parent.class.getDeclaredField("field"), Parent.class.getDeclaredField("other"),
                method, constructor, Runnable.class}) {
            System.out.println(element + " " + text(element.getAnnotations()) + " " + text(element.getDeclaredAnnotations())
                + " " + Arrays.toString(element.getAnnotationsByType(Tag.class)));
        }
        System.out.println(text(method.getParameterAnnotations()) + text(constructor.getParameterAnnotations()));
        System.out.println(text(Everything.class.getMethod("types").getDefaultValue()) + text(Tag.class.getMethod("value").getDefaultValue()));
        System.out.println(Parent.class.getAnnotation(Everything.class).equals(Child.class.getAnnotation(Everything.class)));
        System.out.println(Arrays.toString(method.getParameters()));
    }
}
