// jvm-only
// Two loaders each define classes of the same names, and one hot method calls into both.
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

public class Namesakes {
    public interface Plugin {
        Object make();
        int measure(Object thing);
    }

    public static class Part implements Plugin {
        static int made;
        public Object make() { made++; return new Thing(); }
        public int measure(Object thing) { return thing instanceof Thing own ? own.size() + made % 2 : -1; }
    }

    public static final class Thing {
        static int next;
        int size = next++ % 5;
        int size() { return size; }
    }

    static class Own extends ClassLoader {
        Own() { super(Namesakes.class.getClassLoader()); }

        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.endsWith("$Part") && !name.endsWith("$Thing")) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            try (InputStream in = getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException cause) {
                throw new ClassNotFoundException(name, cause);
            }
        }

        Plugin plugin() throws ReflectiveOperationException {
            return (Plugin) loadClass("Namesakes$Part").getConstructor().newInstance();
        }
    }

    /** Its own `Thing` is a third class of that name. */
    static int cross(Plugin maker, Plugin measurer) {
        Object thing = maker.make();
        return 2 * measurer.measure(thing) + (thing instanceof Thing ? 1 : 0);
    }

    static int apart(Plugin maker, Plugin measurer) {
        return measurer.measure(maker.make());
    }

    public static void main(String[] args) throws Exception {
        Plugin[] plugins = {new Own().plugin(), new Own().plugin(), null};
        for (int round = 0; round < 4; round++) {
            int count = round < 2 ? 2 : 3;
            if (round == 2) plugins[2] = new Part();
            long[] sums = new long[9];
            for (int turn = 0; turn < 20_000; turn++) {
                int maker = turn % count, measurer = turn / count % count;
                sums[3 * maker + measurer] += cross(plugins[maker], plugins[measurer]);
                sums[3 * maker + measurer] += 7 * apart(plugins[maker], plugins[measurer]);
            }
            System.out.println(Arrays.toString(sums));
            Thread.sleep(15);
        }
    }
}
