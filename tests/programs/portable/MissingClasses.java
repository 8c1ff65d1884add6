/** A class that is missing matters only where it is used. The harness deletes each Absent. */
public class MissingClasses {
    static class Absent {
        static int global;
        int field;

        static void function() {}

        void method() {}
    }

    interface AbsentInterface {
        void method();
    }

    static class Orphan extends Absent {}

    static Object use(int kind, Object object) {
        switch (kind) {
            case 0: return new Absent();
            case 1: return new Orphan();
            case 2: return Absent.global;
            case 3: Absent.global = 1; break;
            case 4: Absent.function(); break;
            case 5: return ((Absent) object).field;
            case 6: ((Absent) object).field = 1; break;
            case 7: ((Absent) object).method(); break;
            case 8: ((AbsentInterface) object).method(); break;
            case 9: return object instanceof Absent;
            case 10: return (Absent) object;
            case 11: return new Absent[1];
            case 12: return new Absent[1][1];
            case 13: return Absent.class;
            case 14: { Object unused = Absent.class; break; }
            case 15: { boolean unused = object instanceof Absent; break; }
            case 16: { Object unused = new Absent[0]; break; }
            default: break;
        }
        return null;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 18; i++) {
            int kind = i;
            Probe.attempt("null " + kind, () -> use(kind, null));
            Probe.attempt("object " + kind, () -> use(kind, "text"));
        }
        Object kept = new StringBuilder("kept");
        try {
            Absent.function();
        } catch (NoClassDefFoundError missing) {
            Probe.print("caught", kept);
        }
    }
}
