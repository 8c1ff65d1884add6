import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A program's own JNI library, which is OwnLibrary.c. */
public class OwnLibrary {
    boolean z = true; byte b = -2; char c = '\uff00'; short s = -4; int i = -5; long j = -6L << 40;
    float f = 7.5f; double d = -8.25; Object l;
    static boolean sz; static byte sb = 2; static char sc = 'c'; static short ss = 4; static int si = 5;
    static long sj = 6; static float sf = 0.5f; static double sd = 0.25; static Object sl;

    boolean next(boolean x) { return !x; }
    byte next(byte x) { return ++x; }
    char next(char x) { return ++x; }
    short next(short x) { return ++x; }
    int next(int x) { return ++x; }
    long next(long x) { return ++x; }
    float next(float x) { return ++x; }
    double next(double x) { return ++x; }
    static boolean same(boolean x) { return x; }
    static byte same(byte x) { return x; }
    static char same(char x) { return x; }
    static short same(short x) { return x; }
    static int same(int x) { return x; }
    static long same(long x) { return x; }
    static float same(float x) { return x; }
    static double same(double x) { return x; }

    static class Child extends OwnLibrary {
        @Override int next(int x) { return x * 100; }
    }

    static native int registered(int value);
    static native void unregister();
    static native void unwritten(int[] a, String b);
    static native int overloaded(int value);
    static native int overloaded(String[] array);
    static native byte narrow_byte();
    static native char narrow_char();
    static native boolean narrow_boolean(int bits);
    native float halve(float value);
    static native double many(byte a, float b, long c, double d, char e, float f, Object g, double h, short i,
            float j, boolean k, double l, int m, float n, double o, float p, Object q, double r);
    static native void types(Object object);
    static native void objects(Object object, byte[] classFile);
    static native void strings(String string);
    static native void references();
    static native void failures();
    static synchronized native void locked(Object other);
    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer onHeap);
    static native void threads();

    static double echo(byte a, float b, long c, double d, char e, float f, Object g, double h, short i,
            float j, boolean k, double l, int m, float n, double o, float p, Object q, double r) {
        say(new Object[] {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r});
        return p + r;
    }

    static void say(Object object) {
        StringBuilder line = new StringBuilder();
        for (char unit : Arrays.deepToString(new Object[] {object}).toCharArray()) {
            line.append(unit >= ' ' && unit < 127 ? "" + unit : "<" + Integer.toHexString(unit) + ">");
        }
        System.out.println(line);
    }

    static void fail() {
        throw new ArithmeticException("from Java");
    }

    static void introduce() {
        Thread thread = Thread.currentThread();
        say(thread.toString().replaceAll("#\\d+,", "") + " " + thread.isDaemon() + " " + new Throwable().getStackTrace().length);
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | LinkageError e) {
            say(e + " at " + e.getStackTrace()[0]);
        }
    }

    static byte[] emptyClass() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0xcafebabe_0000_0034L);
        out.writeShort(5);
        int index = 1;
        for (String name : new String[] {"Empty", "java/lang/Object"}) {
            out.write(1);
            out.writeUTF(name);
            out.write(7);
            out.writeShort(index);
            index += 2;
        }
        for (int value : new int[] {0x21, 2, 4, 0, 0, 0, 0}) {
            out.writeShort(value);
        }
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws IOException {
        attempt(() -> overloaded(1));
        attempt(() -> System.load("/no/such/library.so"));
        System.loadLibrary("OwnLibrary");
        attempt(() -> unwritten(null, null));
        say(registered(21) + " " + overloaded(1) + " " + overloaded(new String[7]));
        say(narrow_byte() + " " + (int) narrow_char() + " " + narrow_boolean(0x100) + " " + narrow_boolean(2));
        OwnLibrary o = new Child();
        say(o.halve(3));
        say(many((byte) -1, 2, 3L << 33, 4, 'e', 6, new StringBuilder("g"), 8, (short) -9, 10, true, 12, -13, 14, 15,
                16, null, 18));
        types(o);
        say(new Object[] {o.z, o.b, o.c, o.s, o.i, o.j, o.f, o.d, sz, sb, sc, ss, si, sj, sf, sd});
        objects(o, emptyClass());
        strings("plain");
        strings("\u00e9\0\u20ac\ud83d\ude00");
        references();
        attempt(OwnLibrary::failures);
        attempt(() -> locked(o));
        say(Thread.holdsLock(OwnLibrary.class));
        say(StandardCharsets.US_ASCII.decode(buffers(ByteBuffer.allocateDirect(9).put((byte) 'd'), ByteBuffer.allocate(1))));
        threads();
        unregister();
        attempt(() -> registered(1));
    }
}
