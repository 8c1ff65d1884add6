// jvm-only
// releases: 21 25
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.AccessFlag;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Parts of the library that ask something new of the VM, or of the compiler's leaves. */
public class Library {
    private static final class Nested {}

    static class Late {
        static int value = 5;
        static { System.out.println("Late is initialised"); }
    }

    static void strings(int length) {
        String ascii = "abc".repeat(length);
        long digest = 0;
        for (String text : List.of(ascii, ascii + "é" + ascii, ascii + "€" + ascii)) {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            digest = 31 * digest + new String(bytes, StandardCharsets.UTF_8).hashCode();
            digest = 31 * digest + new String(bytes, StandardCharsets.US_ASCII).hashCode();
            digest = 31 * digest + StandardCharsets.UTF_8.decode(ByteBuffer.wrap(bytes)).toString().indexOf('€', 1, text.length());
            digest = 31 * digest + new String(text.toCharArray()).compareTo(ascii);
            digest = 31 * digest + new BigInteger(1, bytes).hashCode() + ByteBuffer.wrap(bytes).hashCode();
        }
        System.out.println(length + ": " + digest);
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : List.of(Library.class, Nested.class, Nested[].class, int.class, int[][].class, Map.Entry.class)) {
            Set<AccessFlag> flags = new TreeSet<>(type.accessFlags());
            System.out.println(type + " " + flags + " " + type.getModifiers() + " " + type.isPrimitive() + " " + type.isArray()
                + " " + type.isInterface() + " " + (type.getProtectionDomain().getCodeSource() != null));
        }
        System.out.println(Runtime.version().feature() + " " + System.getProperty("java.vm.specification.version"));
        System.out.println(Class.class.getMethod("forName", String.class).invoke(null, "Library"));

        VarHandle value = MethodHandles.lookup().findStaticVarHandle(Late.class, "value", int.class);
        System.out.println("the handle is made");
        for (int i = 0; i < 3; i++) System.out.println((int) value.getAndAdd(2));

        for (int length : new int[] {1, 5, 6, 11, 40}) strings(length);
        System.out.println(StrictMath.sin(1) + " " + StrictMath.log1p(0.5) + " " + StrictMath.IEEEremainder(7, 2) + " " + 2e23);
    }
}
