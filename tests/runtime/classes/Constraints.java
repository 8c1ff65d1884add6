// jvm-only
import java.io.IOException;

/** Two loaders that share a member, but each have a class of their own for a name in its type. */
public class Constraints {
    public static class Token {}
    public static class Library {
        public static Token field;
        public static Token[] make() { return null; }
        public void take(Token token) {}
    }
    public interface Taker { void take(Token token); }

    public static class OwnCall { public OwnCall() { new Token(); Library.make(); } }
    public static class OwnField { public OwnField() { new Token(); Library.field = null; } }
    public static class OwnLate { public OwnLate() { Library.make(); new Token(); } }
    public static class OwnIdle { public OwnIdle() { Library.make(); } }
    public static class OwnOverride extends Library { public void take(Token token) {} }
    public static class OwnImplementation implements Taker { public void take(Token token) {} }

    static class Own extends ClassLoader {
        Own() { super("own", Constraints.class.getClassLoader()); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.contains("$Own") && !name.endsWith("$Token")) return super.loadClass(name, resolve);
            try (var in = getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static void attempt(String name, boolean hasToken) {
        String outcome = "links";
        try {
            Own loader = new Own();
            if (hasToken) loader.loadClass("Constraints$Token");
            Class.forName("Constraints$Own" + name, true, loader).getConstructor().newInstance();
        } catch (Throwable t) {
            outcome = (t.getCause() == null ? t : t.getCause()).toString();
        }
        System.out.println(name + ": " + outcome.replaceAll("@[0-9a-f]+", "@"));
    }

    public static void main(String[] args) {
        new Token();
        for (String name : "Call Field Late Idle".split(" ")) attempt(name, false);
        for (String name : "Override Implementation".split(" ")) attempt(name, true);
    }
}
