import java.io.Serializable;

/** Casts, instanceof and array stores between all sorts of class, also beyond the display. */
public class TypeTests {
    interface Top {}
    interface Side extends Top {}
    static class D1 {}
    static class D2 extends D1 {}
    static class D3 extends D2 implements Top {}
    static class D4 extends D3 {}
    static class D5 extends D4 {}
    static class D6 extends D5 {}
    static class D7 extends D6 {}
    static class D8 extends D7 {}
    static class D9 extends D8 implements Side {}
    static final class D10 extends D9 {}
    static class Other9 extends D8 {}
    static class NeverMade {}

    interface Cast {
        Object of(Object object);
    }

    static final Cast[] CASTS = {
        o -> (D1) o, o -> (D7) o, o -> (D8) o, o -> (D9) o, o -> (D10) o, o -> (Top) o, o -> (Side) o,
        o -> (String) o, o -> (NeverMade) o, o -> (Serializable) o, o -> (Object[]) o, o -> (int[]) o,
        o -> (D9[]) o, o -> (Top[]) o, o -> (String[]) o, o -> (Object[][]) o, o -> (D9) (Top) (D1) o,
        o -> o instanceof D7 ? (D9) o : null, o -> o instanceof Top ? null : (Side) o,
    };

    static String tests(Object o) {
        boolean[] answers = {
            o instanceof Object, o instanceof D1, o instanceof D7, o instanceof D8, o instanceof D9,
            o instanceof D10, o instanceof Other9, o instanceof Top, o instanceof Side, o instanceof String,
            o instanceof NeverMade, o instanceof Cloneable, o instanceof Object[], o instanceof int[],
            o instanceof long[], o instanceof D1[], o instanceof D9[], o instanceof D10[], o instanceof Top[],
            o instanceof Object[][], o instanceof int[][], o instanceof Cloneable[],
        };
        StringBuilder line = new StringBuilder();
        for (boolean answer : answers) {
            line.append(answer ? 'y' : '.');
        }
        return line.toString();
    }

    static void store(Object[] array, Object element) {
        array[0] = element;
    }

    public static void main(String[] args) {
        Object[] objects = {
            null, new Object(), new D1(), new D6(), new D7(), new D8(), new D9(), new D10(), new Other9(),
            "text", new int[0], new int[1][], new Object[1], new D1[1], new D7[1], new D8[1], new D9[1],
            new D10[1], new Top[1], new Side[1], new String[1], new D9[1][], new Object[1][], new Cloneable[1],
        };
        // The second round finds the slots and caches filled.
        for (int round = 0; round < 2; round++) {
            for (Object object : objects) {
                StringBuilder line = new StringBuilder(tests(object)).append(' ');
                for (Cast cast : CASTS) {
                    try {
                        line.append(cast.of(object) == object ? 'y' : '0');
                    } catch (ClassCastException thrown) {
                        line.append('.');
                    }
                }
                line.append(' ');
                for (Object array : objects) {
                    try {
                        if (array instanceof Object[]) {
                            store((Object[]) array, object);
                            line.append(((Object[]) array)[0] == object ? 'y' : '0');
                        }
                    } catch (ArrayStoreException thrown) {
                        line.append('.');
                    }
                }
                Probe.print(line.toString());
            }
        }
        Probe.attempt("known array", () -> ((Object[]) new D9[1])[0] = new D8());
        Probe.attempt("known class", () -> Probe.print("cast", (D9) (Object) new D8()));
        Probe.attempt("bounds come first", () -> ((Object[]) new D9[1])[1] = "text");
    }
}
