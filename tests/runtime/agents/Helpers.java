// jvm-only
// releases: 17 21
// args: -javaagent:{files}/agent.jar --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// ways: compiled eager
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.instrument.*;
import java.security.ProtectionDomain;
import jdk.internal.org.objectweb.asm.*;

/** A transformer may add a static method to a class of the JDK, as coverage tools do. */
public class Helpers extends ClassVisitor {
    static final String SUBJECT = "java/sql/Time";
    static Instrumentation instrumentation;

    Helpers(ClassWriter writer) {
        super(ASM7, writer);
    }

    @Override
    public MethodVisitor visitMethod(int flags, String name, String type, String signature, String[] thrown) {
        MethodVisitor method = super.visitMethod(flags, name, type, signature, thrown);
        if (!name.equals("toString")) return method;
        method.visitMethodInsn(INVOKESTATIC, SUBJECT, "added", type, false);
        method.visitInsn(ARETURN);
        method.visitMaxs(1, 1);
        MethodVisitor added = super.visitMethod(ACC_PRIVATE | ACC_STATIC, "added", type, null, null);
        added.visitLdcInsn("from the added method");
        added.visitInsn(ARETURN);
        added.visitMaxs(1, 0);
        return null;
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if (!SUBJECT.equals(name)) return null;
                ClassWriter writer = new ClassWriter(0);
                new ClassReader(bytes).accept(new Helpers(writer), 0);
                return writer.toByteArray();
            }
        });
    }

    public static void main(String[] args) throws Exception {
        System.out.println(new java.sql.Time(0));
        instrumentation.retransformClasses(java.sql.Time.class);
        System.out.println(new java.sql.Time(0).toString());
    }
}
