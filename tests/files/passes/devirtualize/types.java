// test: compile --print-after Devirtualize --only T.binds* --only T.keeps*
import java.util.function.IntSupplier;

class T {
    static class Open { public int get() { return 1; } }
    static class Fixed extends Open { public final int get() { return 2; } }

    static int bindsAllocation() { Open o = new Open(); return o.get(); }
    static int bindsFinalClass(String s) { return ((Object) s).hashCode(); }
    static int bindsFinalMethod(Enum<?> e) { return ((Object) e).hashCode(); }
    static int bindsLambda() { IntSupplier s = () -> 3; return s.getAsInt(); }

    static int keepsOpenClass(Open o) { return o.get(); }
    // The program may define another `Fixed`.
    static int keepsUncertainClass(Fixed f) { return ((Open) f).get(); }
    static int keepsInterface(CharSequence s) { return ((Object) s).hashCode(); }
    static int keepsChoice(boolean b, Open o) { return (b ? new Open() : o).get(); }
}
