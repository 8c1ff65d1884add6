/** Bytecode that javac does not emit: subroutines, irreducible loops, stack shuffles and the like. */
public class OddBytecode {
    public static class Code {
        public static boolean flag;
        public static byte small;
        public static Object trace;

        public static void note(int value) {
            Probe.collect();
            trace = new StringBuilder().append(trace).append(' ').append(value);
        }

        public static void noteLong(long value) {
            note((int) (value >> 32) * 100 + (int) value);
        }

        @Bytecode("""
            try start end handler
            start: ldc 100; iload 0; idiv; istore 2
            end: jsr finally; iload 2; ireturn
            handler: astore 2; jsr finally; aload 2; athrow
            finally: astore 1; iload 0; invokestatic OddBytecode$Code note (I)V; ret 1
            """)
        public static native int subroutine(int x);

        @Bytecode("""
            again: jsr outer; iinc 0 -1; iload 0; ifgt again; aload 1; areturn
            outer: astore 2; jsr inner; ldc 100; invokestatic OddBytecode$Code note (I)V
            jsr inner; aconst_null; areturn
            inner: astore 3; iload 0; invokestatic OddBytecode$Code note (I)V
            iload 0; iconst_2; if_icmpgt both; ret 3
            both: ret 2
            """)
        public static native Object leftByOuterReturn(int count, Object kept);

        @Bytecode("""
            iload 0; iconst_1; iand; ifne second
            first: aload 1; aload 2; astore 1; astore 2; iinc 0 -1; iload 0; ifle done
            second: iload 0; invokestatic OddBytecode$Code note (I)V; iinc 0 -2; iload 0; ifgt first
            done: aload 1; areturn
            """)
        public static native Object irreducible(int count, Object a, Object b);

        @Bytecode("""
            iload 0; iconst_1; iand; ifne second
            first: aload 1; aload 2; astore 1; astore 2; iinc 0 -1; iload 0; ifle done
            second: aload 2; arraylength; pop; iinc 0 -2; iload 0; ifgt first
            done: aload 1; arraylength; ireturn
            """)
        public static native int irreducibleWithoutCalls(int count, int[] a, int[] b);

        @Bytecode("""
            iconst_1; iload 0; swap; dup_x1; iconst_3; dup_x2; dup2; iconst_4; dup2_x1; iconst_5; dup2_x2
            pop2; dup; pop
            for 0 11 1: invokestatic OddBytecode$Code note (I)V
            lload 1; iload 0; dup_x2; invokestatic OddBytecode$Code note (I)V
            dup2_x1; lconst_1; dup2_x2; ladd; dup2; ladd; invokestatic OddBytecode$Code noteLong (J)V
            pop2; iconst_2; dup2_x2; pop2; invokestatic OddBytecode$Code noteLong (J)V
            isub; invokestatic OddBytecode$Code note (I)V; return
            """)
        public static native void shuffles(int x, long y);

        @Bytecode("""
            aload 1; aload 2
            again: swap; iload 0; invokestatic OddBytecode$Code note (I)V; iinc 0 -1; iload 0; ifgt again
            pop; areturn
            """)
        public static native Object loopOnTheStack(int count, Object a, Object b);

        @Bytecode("""
            iload 0; istore 300; iinc 300 -20000; iload 300; i2l; lstore 400; jsr far; dload 500; d2i; ireturn
            far: astore 600; lload 400; l2d; dstore 500; ret 600
            """)
        public static native int wide(int x);

        @Bytecode("""
            fload 0; fload 1; fcmpl; iconst_3; imul; fload 0; fload 1; fcmpg; iadd; iconst_3; imul
            fload 0; f2d; fload 1; f2d; dcmpl; iadd; iconst_3; imul
            fload 0; f2d; fload 1; f2d; dcmpg; iadd; iconst_3; imul
            fload 0; f2l; fload 1; f2l; lcmp; iadd
            fload 0; fload 1; fcmpl; iflt one; ldc 1000; iadd
            one: fload 0; fload 1; fcmpg; ifgt two; ldc 2000; iadd
            two: fload 0; fload 1; fcmpl; ifgt three; ldc 4000; iadd
            three: fload 0; fload 1; fcmpg; ifle four; ldc 8000; iadd
            four: ireturn
            """)
        public static native int comparisons(float x, float y);

        @Bytecode("iload 0; ireturn")
        public static native byte returnsByte(int x);

        @Bytecode("iload 0; ireturn")
        public static native boolean returnsBoolean(int x);

        @Bytecode("""
            iload 0; putstatic OddBytecode$Code flag Z; iload 0; putstatic OddBytecode$Code small B
            getstatic OddBytecode$Code flag Z; getstatic OddBytecode$Code small B; iadd
            aload 1; iconst_0; iload 0; bastore; aload 1; iconst_0; baload; iadd
            iload 0; invokestatic OddBytecode$Code returnsByte (I)B; iadd
            iload 0; invokestatic OddBytecode$Code returnsBoolean (I)Z; iadd; ireturn
            """)
        public static native int narrowing(int x, boolean[] flags);

        @Bytecode("""
            iconst_1; invokestatic OddBytecode$Code flags (I)[Z; dup; iconst_0; iload 0; bastore; iconst_0; baload
            aload 1; iconst_0; iload 0; bastore; aload 1; iconst_0; baload; iconst_2; imul; iadd; ireturn
            """)
        public static native int bothSmallArrays(int x, byte[] bytes);

        public static boolean[] flags(int length) {
            return new boolean[length];
        }

        @Bytecode("""
            try handler end handler
            aconst_null
            handler: pop; iinc 1 1; iload 1; iload 1; iconst_3; idiv; idiv
            end: ireturn
            """)
        public static native int handlerCoversItself(int unused, int count);

        @Bytecode("aload 0; monitorexit; return")
        public static native void unlocksWithoutLock(Object object);

        @Bytecode("aload 0; invokeinterface java/lang/CharSequence length ()I; ireturn")
        public static native int callsWithoutCast(Object object);

        @Bytecode("aload 0; invokevirtual java/lang/String noSuchMethod ()V; return")
        public static native void callsNothing(String text);

        @Bytecode("aload 0; getfield java/lang/String noSuchField I; pop; return")
        public static native void readsNothing(String text);
    }

    static void show(String label, Object result) {
        Probe.print(label + " " + result, Code.trace);
        Code.trace = "";
    }

    public static void main(String[] args) {
        for (int i = 0; i < 8; i++) {
            int x = i;
            Probe.attempt("subroutine", () -> show("gives", Code.subroutine(x)));
            show("nested", Code.leftByOuterReturn(x, "kept"));
            show("irreducible", Code.irreducible(x, "a", "b"));
            show("no calls", Code.irreducibleWithoutCalls(x * 3, new int[1], new int[2]));
            show("on the stack", Code.loopOnTheStack(x, "a", "b"));
            show("wide", Code.wide(x));
            show("narrowing", Code.narrowing(x * 127, new boolean[1]));
            show("both arrays", Code.bothSmallArrays(x * 127, new byte[1]));
        }
        Code.shuffles(9, 0x7_0000_0008L);
        show("shuffles", "");
        for (float x : new float[] {-1, 0, 2, Float.NaN}) {
            show("comparisons", Code.comparisons(x, -0f) + " " + Code.comparisons(1, x));
        }
        show("handler", Code.handlerCoversItself(0, 0));
        Probe.attempt("unlock", () -> Code.unlocksWithoutLock(new Object()));
        for (Object object : new Object[] {"text", 1, null}) {
            Probe.attempt("interface", () -> Code.callsWithoutCast(object));
        }
        for (String text : new String[] {"text", null}) {
            Probe.attempt("method", () -> Code.callsNothing(text));
            Probe.attempt("field", () -> Code.readsNothing(text));
        }
    }
}
