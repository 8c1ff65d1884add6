/** Frames and objects of more than a page. */
public class LargeThings {
    @Padding(600)
    public static class Padded {}

    /** Its fields lie beyond the page that makes null fault. */
    public static class Far extends Padded {
        long number;
        Object reference;
    }

    public static class Code {
        @Bytecode("""
            for 4 1404 2: lload 0; ldc #; i2l; lmul; dup2; lstore #; lload 0; lxor; lstore 0
            iload 2; ifeq bottom
            lload 0; iload 2; iconst_1; isub; invokestatic LargeThings$Code spills (JI)J; lstore 0
            bottom: lload 0
            for 4 1404 2: lload #; ladd
            lreturn
            """)
        public static native long spills(long seed, int depth);

        @Bytecode("""
            for 4 1404 2: aload 0; iconst_0; laload; lstore #; aload 0; iload 1; lload #; lconst_1; ladd; lastore
            lconst_0
            for 4 1404 2: lload #; ladd
            lreturn
            """)
        public static native long leaf(long[] cell, int zero);

        @Bytecode("""
            for 1 1100 1: ldc #; invokestatic java/lang/Integer valueOf (I)Ljava/lang/Integer;; astore #
            invokestatic Probe collect ()V; iconst_0
            for 1 1100 1: ldc 31; imul; aload #; invokevirtual java/lang/Integer intValue ()I; iadd
            ireturn
            """)
        public static native int roots();
    }

    static long leafAtEveryDepth(long[] cell) {
        return Code.leaf(cell, 0) + leafAtEveryDepth(cell);
    }

    public static void main(String[] args) {
        Probe.print("spills", Code.spills(3, 4));
        Probe.attempt("overflow", () -> Code.spills(3, -1));
        Probe.print("leaf", Code.leaf(new long[1], 0));
        Probe.attempt("leaf's overflow", () -> leafAtEveryDepth(new long[1]));
        Probe.print("roots", Code.roots());

        for (Far far : new Far[] {new Far(), null}) {
            Probe.attempt("store", () -> far.number = 5);
            Probe.attempt("reference", () -> far.reference = new StringBuilder("far"));
            Probe.attempt("load", () -> Probe.print(far.number + " " + far.reference));
        }
    }
}
