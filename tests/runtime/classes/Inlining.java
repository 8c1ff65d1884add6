import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.*;

// Whatever is inlined must keep its frames, its order of effects and its dispatch.
public class Inlining {
    int value;
    int[] cells = new int[2];
    Inlining next;

    final int cell(int index) { return cells[index]; }
    final int nextValue() { return next.value; }
    static int half(int a, int b) { return a / b; }
    static int quarter(int a, int b) { return half(half(a, 2), b); }
    static String text(Object o) { return (String) o; }

    static int positive(int n) {
        if (n <= 0) throw new IllegalArgumentException("not positive: " + n);
        return n;
    }

    final int checked() {
        if (value == 0) throw new IllegalStateException();
        return value;
    }

    static int rethrown(RuntimeException e, int n) {
        if (count++ == n) throw e;
        return n;
    }

    static int caught(int[] a, int i) {
        try {
            return a[i];
        } catch (ArrayIndexOutOfBoundsException e) {
            return -1;
        }
    }

    final synchronized int locked(int i) { return cells[i]; }

    static int count;

    static void show(Throwable e) {
        System.out.println(e);
        for (StackTraceElement frame : e.getStackTrace()) System.out.println("  " + frame);
    }

    static void attempt(IntUnaryOperator action) {
        try {
            System.out.println(action.applyAsInt(3));
        } catch (Throwable e) {
            show(e);
        }
    }

    static void traces(Inlining it, List<String> none, ArrayList<String> list) {
        attempt(n -> it.cell(n));
        attempt(n -> it.nextValue());
        attempt(n -> it.next.cell(0));
        attempt(n -> quarter(n, 0));
        attempt(n -> text(it).length());
        attempt(n -> positive(-n));
        attempt(n -> Objects.requireNonNull(none).size());
        attempt(n -> { int sum = 0; for (int i = 0; i < n; i++) sum += it.cell(i); return sum; });
        attempt(n -> { int sum = 0; for (int i = n; ; i--) sum += positive(i); });
        attempt(n -> { int sum = 0; for (int i = 0; i < n; i++) sum += it.checked(); return sum; });
        attempt(n -> { int sum = 0; for (int i = 0; i < n; i++) sum += "ab".charAt(i); return sum; });
        attempt(n -> { int sum = 0; for (int i = 0; i < n; i++) sum += list.get(i).length(); return sum; });
        attempt(n -> { int sum = 0; for (int i = 0; i < n; i++) sum += it.locked(i); return sum; });
        attempt(n -> { int sum = 0; for (int i = 0; i < n; i++) sum += caught(null, i); return sum; });
        System.out.println(Thread.holdsLock(it));
    }

    static void handlers(Inlining it, RuntimeException thrown) {
        int sum = 0;
        count = 0;
        for (int i = 0; i < 4; i++) {
            try {
                sum += caught(it.cells, i);
                sum += 10 * rethrown(thrown, 1);
                sum += 100 * it.locked(i);
                sum += 1000 * positive(i);
                sum += it.checked();
            } catch (IllegalStateException | NullPointerException e) {
                System.out.println(sum + " " + e.getClass());
            } catch (RuntimeException e) {
                System.out.println(sum);
                show(e);
            } finally {
                sum++;
            }
        }
        System.out.println(sum + " " + Thread.holdsLock(it));
    }

    static class Noisy {
        static { System.out.println("Noisy"); }
        static int one() { return 1; }
    }

    static class Heir extends Loud {
        static int two() { return 2; }
    }

    static class Loud {
        static { show(new Throwable("Loud")); }
    }

    static class Broken {
        static final int FIELD = half(1, count - count);
        static void nothing() {}
    }

    static class Quiet {
        static int first(int[] a) { return a[0]; }
    }

    static void initialization() {
        System.out.println("before");
        System.out.println(Noisy.one() + Heir.two());
        attempt(n -> Quiet.first(null));
        for (int i = 0; i < 2; i++) {
            try {
                Broken.nothing();
            } catch (LinkageError e) {
                System.out.println(e.getClass());
            }
        }
    }

    public interface Only {
        int get();
    }

    static class Sole implements Only {
        public int get() { return 7; }
    }

    public static class Base {
        public int get() { return 1; }
    }

    static class Same extends Base {}

    static int total(Only only, Base base, ArrayList<String> list) {
        int sum = 0;
        for (int i = 0; i < 3; i++) sum += only.get() + 100 * base.get() + 10000 * list.size();
        return sum;
    }

    /** The compiler sees no class that a proxy or a lookup defines, so its guesses go wrong here. */
    static void guesses() throws Exception {
        ArrayList<String> list = new ArrayList<>(List.of("a"));
        System.out.println(total(new Sole(), new Base(), list));
        System.out.println(total(new Sole(), new Same(), list));
        Only proxy = (Only) java.lang.reflect.Proxy.newProxyInstance(
                Only.class.getClassLoader(), new Class<?>[] {Only.class}, (self, method, args) -> 8);
        ArrayList<String> longer = new ArrayList<String>() {
            @Override public int size() { return 5; }
        };
        System.out.println(total(proxy, lateSubclass(), longer));
        attempt(n -> total(null, new Base(), list));
    }

    /** An instance of {@code class Late extends Base { public int get() { return 2; } }}. */
    static Base lateSubclass() throws Exception {
        java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
        java.io.DataOutputStream out = new java.io.DataOutputStream(bytes);
        String[] texts = {"Late", "Inlining$Base", "<init>", "()V", "get", "()I", "Code"};
        out.writeLong(0xcafebabe_00000034L);
        out.writeShort(texts.length + 5);
        for (String text : texts) {
            out.write(1);
            out.writeUTF(text);
        }
        out.write(HexFormat.of().parseHex("070001" + "070002" + "0c00030004" + "0a0009000a"
                + "0021000800090000" + "00000002"
                + "0001000300040001" + "000700000011" + "0001000100000005" + "2ab7000bb1" + "00000000"
                + "0001000500060001" + "00070000000e" + "0001000100000002" + "05ac" + "00000000"
                + "0000"));
        Class<?> late = MethodHandles.lookup().defineClass(bytes.toByteArray());
        return (Base) late.getConstructor().newInstance();
    }

    static class Asker {
        static Class<?> self() { return MethodHandles.lookup().lookupClass(); }
        static int depth() { return new Throwable().getStackTrace().length; }
    }

    static void callers() {
        AtomicReference<Object> last = new AtomicReference<>();
        for (int i = 0; i < 2; i++) {
            System.out.println(Asker.self() + " " + Asker.depth() + " " + last.compareAndSet(null, "set"));
            System.out.println(Optional.of(i).map(n -> Asker.depth()).orElse(0));
        }
    }

    public static void main(String[] args) throws Exception {
        traces(new Inlining(), null, new ArrayList<>(List.of("one")));
        handlers(new Inlining(), new UnsupportedOperationException());
        handlers(new Inlining(), null);
        initialization();
        guesses();
        callers();
    }
}
