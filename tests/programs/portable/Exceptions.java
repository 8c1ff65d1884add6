/** Throwing and catching: implicit exceptions, several frames, clause order and finally. */
public class Exceptions {
    static class Mine extends RuntimeException {
        final int code;

        Mine(int code) {
            this.code = code;
        }
    }

    static class Special extends Mine {
        Special() {
            super(-1);
        }
    }

    int field;
    static int effects;

    static int outsideTry(int kind, Exceptions none, int[] noArray, Object text, int zero) {
        effects = 1;
        switch (kind) {
            case 0: return none.field;
            case 1: none.field = effects = 2; break;
            case 2: return noArray.length;
            case 3: noArray[zero] = 1; break;
            case 4: return (new int[zero])[zero];
            case 5: return kind / zero;
            case 6: return (int) (5L % zero);
            case 7: return (Integer) text;
            case 8: ((Object[]) new Integer[1])[0] = text; break;
            case 9: return new int[zero - 1].length;
            case 10: throw (Mine) (Object) none;
            case 11: { int unused = kind / zero; break; }
            case 12: { int unused = none.field; break; }
            case 13: { int late = none.field; effects = 3; return late + kind; }
            case 14: return kind / 0;
            case 15: return 0 % zero;
            default: break;
        }
        effects = 4;
        return 0;
    }

    /** The handler sees each local as it was at the instruction that threw. */
    static String insideTry(int kind, Exceptions none, int[] noArray, Object text, int zero) {
        int step = 0;
        double real = 0.5;
        Object last = null;
        try {
            if (kind == step++) zero += none.field;
            if (kind == step++) none.field = 1;
            last = new StringBuilder("first");
            if (kind == step++) zero += noArray.length;
            if (kind == step++) noArray[zero] = 1;
            real *= kind;
            if (kind == step++) zero += (new int[zero])[zero];
            if (kind == step++) zero += kind / zero;
            if (kind == step++) zero += 5L % zero;
            last = text;
            if (kind == step++) zero += (Integer) text;
            if (kind == step++) ((Object[]) new Integer[1])[0] = text;
            real += 3;
            if (kind == step++) noArray = new int[zero - 1];
            if (kind == step++) throw (Mine) (Object) none;
            return "nothing";
        } catch (RuntimeException thrown) {
            return thrown.getClass().getName() + step + last + Probe.bits(real) + text + zero;
        }
    }

    static void raise(int kind) throws Exception {
        switch (kind) {
            case 0: throw new Special();
            case 1: throw new Mine(7);
            case 2: throw new IllegalArgumentException();
            case 3: throw new Exception();
            case 4: throw new Error();
            default: return;
        }
    }

    static long passThrough(int kind, long a, long b) throws Exception {
        long c = a * b, d = a ^ b;
        raise(kind);
        return a + b + c + d;
    }

    static long clauses(int kind, long a, long b) throws Exception {
        long c = a * 3, d = b * 5;
        double e = a / 2.0;
        try {
            try {
                return passThrough(kind, d, c) + a;
            } catch (Special special) {
                raise(2);
                return -1;
            } catch (Mine mine) {
                return mine.code + c + d;
            } finally {
                Probe.print("finally", a + b + c + d + (long) e);
            }
        } catch (IllegalArgumentException | LinkageError either) {
            return a - d + (long) e;
        }
    }

    @SuppressWarnings("finally")
    static int overriding(int kind) {
        int count = 0;
        while (true) {
            try {
                try {
                    raise(kind + count);
                    return count;
                } finally {
                    if (++count < 2) continue;
                    if (kind == 1) throw new Mine(count);
                }
            } catch (Throwable thrown) {
                if (thrown instanceof Mine) return ((Mine) thrown).code * 100;
            }
        }
    }

    static void resources(int kind) throws Exception {
        try (AutoCloseable first = () -> raise(1); AutoCloseable second = () -> Probe.print("closed")) {
            raise(kind);
        } catch (Mine mine) {
            Probe.print(mine.code + " suppresses", mine.getSuppressed().length);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 17; i++) {
            int kind = i;
            Probe.attempt("outside " + kind, () -> outsideTry(kind, null, null, "text", 0));
            Probe.print(effects + " inside", insideTry(kind, null, null, "text", 0));
        }
        for (int i = 0; i < 6; i++) {
            int kind = i;
            Probe.attempt("clauses " + kind, () -> Probe.print("gives", clauses(kind, 11 + kind, 1L << 35)));
            Probe.print("overriding", overriding(kind));
            Probe.attempt("resources", () -> resources(kind));
        }
    }
}
