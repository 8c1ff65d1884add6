import java.io.Serializable;
import java.util.*;

/** Type tests, array stores and dispatch, within the display's depth and beyond it. */
public class Hierarchy {
    interface Top { default String who() { return "Top"; } }
    interface Side extends Top { default String who() { return "Side>" + Top.super.who(); } }
    static class A implements Top {}
    static class B extends A {}
    static class C extends B implements Side {}
    abstract static class D extends C { public abstract String who(); }
    static class E extends D { public String who() { return "E"; } }
    static class F extends E {}
    static class G extends F {}
    static class H extends G { public String who() { return "H>" + super.who(); } }
    static class I extends H {}
    static final class J extends I {}

    public static void main(String[] args) {
        Object[] values = {
            new Object(), new A(), new C(), new G(), new H(), new J(), new int[0], new long[0][], new J[1], new Side[1], new H[1][],
        };
        for (Object value : values) {
            boolean[] tests = {
                value instanceof Top, value instanceof Side, value instanceof G, value instanceof H, value instanceof I,
                value instanceof J, value instanceof Cloneable, value instanceof Serializable, value instanceof Object[],
                value instanceof Top[], value instanceof Cloneable[], value instanceof int[], value instanceof A[][],
            };
            StringBuilder line = new StringBuilder(value.getClass().getName()).append(' ');
            for (boolean test : tests) line.append(test ? 'y' : 'n');
            line.append(' ');
            for (Object[] array : new Object[][] { new Object[1], new Top[1], new G[1], new I[1], new Object[1][], new Top[1][], new Serializable[1] }) {
                try {
                    array[0] = value;
                    line.append('y');
                } catch (ArrayStoreException e) {
                    line.append('n');
                }
            }
            if (value instanceof A) line.append(' ').append(((A) value).who()).append(' ').append(((Top) value).who());
            System.out.println(line);
        }
        System.out.println(Arrays.asList(int[].class.getInterfaces()) + " " + J[].class.getSuperclass());
    }
}
