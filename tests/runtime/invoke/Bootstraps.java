// jvm-only
import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;

/** Call sites and constants that javac never emits, in a class that is assembled here. */
public class Bootstraps {
    static final String COMMON = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    static final String SITE = COMMON + "Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
    static final String CONSTANT = COMMON + "Ljava/lang/Class;[Ljava/lang/Object;)Ljava/lang/Object;";
    static final int LDC_W = 0x13, LDC2_W = 0x14, INVOKEDYNAMIC = 0xba, IRETURN = 0xac, LRETURN = 0xad, ARETURN = 0xb0;
    static MutableCallSite mutable;
    static int field = 9;

    static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type, Object... args) {
        System.out.println("linking " + name + type + Arrays.toString(args));
        switch (name) {
            case "exception": throw new IllegalStateException("refused");
            case "error": throw new AssertionError("refused");
            case "absent": return null;
            case "mistyped": return new ConstantCallSite(MethodHandles.constant(int.class, 1));
            case "mutable": return mutable = new MutableCallSite(MethodHandles.constant(Object.class, "first"));
            default: return new ConstantCallSite(MethodHandles.constant(Object.class, args.length));
        }
    }

    static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... args) {
        System.out.println("computing " + name + " " + type + Arrays.toString(args));
        if (name.equals("failure")) throw new IllegalStateException("refused");
        return args.length == 0 ? null : args[0];
    }

    static class Bytes extends DataOutputStream {
        int count;
        Bytes() { super(new ByteArrayOutputStream()); }
        Bytes shorts(int... values) throws IOException {
            for (int value : values) writeShort(value);
            return this;
        }
        void append(Bytes other) throws IOException { write(other.array()); }
        byte[] array() { return ((ByteArrayOutputStream) out).toByteArray(); }
    }

    static final Bytes pool = new Bytes(), methods = new Bytes(), bootstraps = new Bytes();
    static final List<String> names = new ArrayList<>();

    static int entry(int tag, int... shorts) throws IOException {
        pool.write(tag);
        pool.shorts(shorts);
        return ++pool.count;
    }

    static int utf8(String text) throws IOException {
        pool.write(1);
        pool.writeUTF(text);
        return ++pool.count;
    }

    static int type(String name) throws IOException { return entry(7, utf8(name)); }

    static int wide(int tag, int high) throws IOException {
        entry(tag, high, 0, 0, 1);
        return pool.count++;
    }

    static int handle(int kind, String name, String descriptor) throws IOException {
        int member = entry(kind <= 4 ? 9 : 10, type("Bootstraps"), entry(12, utf8(name), utf8(descriptor)));
        pool.write(15);
        return entry(kind, member);
    }

    static int dynamic(int tag, int handle, String name, String descriptor, int... args) throws IOException {
        bootstraps.shorts(handle, args.length).shorts(args);
        return entry(tag, bootstraps.count++, entry(12, utf8(name), utf8(descriptor)));
    }

    static int condy(String name, String descriptor, int... args) throws IOException {
        return dynamic(17, handle(6, "constant", CONSTANT), name, descriptor, args);
    }

    static void indy(String name, int... args) throws IOException {
        method(name, INVOKEDYNAMIC, dynamic(18, handle(6, "site", SITE), name, "()Ljava/lang/Object;", args), ARETURN);
    }

    static void method(String name, int opcode, int operand, int exit) throws IOException {
        String result = exit == ARETURN ? "Ljava/lang/Object;" : exit == LRETURN ? "J" : "I";
        methods.shorts(9, utf8(name), utf8("()" + result), 1, utf8("Code"), 0, 18, 2, 0, 0, 6).write(opcode);
        // The zeros end an invokedynamic, and are otherwise two nops.
        methods.shorts(operand, 0).write(exit);
        methods.shorts(0, 0).count++;
        names.add(name);
    }

    static byte[] assemble() throws IOException {
        int seven = entry(3, 0, 7), shared = condy("shared", "Ljava/lang/String;", entry(8, utf8("text")));
        indy("none");
        indy("one", seven);
        indy("all", seven, entry(4, 0x3fc0, 0), wide(5, 1), wide(6, 0x4000), type("[I"), shared,
                entry(16, utf8("(JLjava/lang/String;)V")), handle(2, "field", "I"), condy("nothing", "Ljava/lang/Object;"));
        for (String name : List.of("mutable", "exception", "error", "absent", "mistyped")) indy(name);
        indy("missingArgument", type("Missing"));
        method("shared", LDC_W, shared, ARETURN);
        method("narrow", LDC_W, condy("narrow", "I", seven), IRETURN);
        method("widened", LDC2_W, condy("widened", "J", seven), LRETURN);
        method("miscast", LDC_W, condy("miscast", "Ljava/lang/String;", seven), ARETURN);
        method("failure", LDC_W, condy("failure", "Ljava/lang/Object;"), ARETURN);
        method("type", LDC_W, entry(16, utf8("([DZ)LBootstraps;")), ARETURN);
        method("handle", LDC_W, handle(8, "<init>", "()V"), ARETURN);
        method("missingField", LDC_W, handle(1, "absent", "I"), ARETURN);
        method("missingMethod", LDC_W, handle(5, "absent", "()V"), ARETURN);

        int self = type("Assembled"), parent = type("java/lang/Object"), attribute = utf8("BootstrapMethods");
        Bytes file = new Bytes().shorts(0xcafe, 0xbabe, 0, 55, pool.count + 1);
        file.append(pool);
        file.shorts(0x21, self, parent, 0, 0, methods.count).append(methods);
        file.shorts(1, attribute, 0, bootstraps.size() + 2, bootstraps.count).append(bootstraps);
        return file.array();
    }

    public static void main(String[] args) throws Throwable {
        Class<?> assembled = MethodHandles.lookup().defineClass(assemble());
        for (int round = 0; round < 2; round++) {
            for (String name : names) {
                try {
                    System.out.println(name + " = " + assembled.getMethod(name).invoke(null));
                } catch (InvocationTargetException thrown) {
                    Throwable error = thrown.getCause();
                    System.out.println(name + " throws " + error);
                }
            }
            mutable.setTarget(MethodHandles.constant(Object.class, "second"));
        }
    }
}
