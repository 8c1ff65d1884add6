/** What Shrunk.smali does, which is in the shapes that R8 leaves. */
public class Shrunk {
    static class Base {
        int tag = 7;

        String name() {
            return "base";
        }
    }

    static class Derived extends Base {
        @Override
        String name() {
            return "derived of " + super.name();
        }
    }

    static int zeroAsNull(boolean fills) {
        String text = fills ? "text" : null;
        try {
            return text.length();
        } catch (NullPointerException thrown) {
            return -1;
        }
    }

    public static void main(String[] args) {
        Probe.print("zero as null", zeroAsNull(true));
        Probe.print("zero as null", zeroAsNull(false));
        Probe.print("one null, two classes", 2);
        Probe.print("one zero, three kinds", "null");
        Probe.print("one zero, three kinds", Probe.bits(0f + 1.5f) + 0);

        double[][] doubles = {{1.5, 0}};
        Probe.print("untyped wide", Probe.bits(doubles[0][0] + doubles[0][1]));
        float[][] floats = {{-2.5f}};
        Probe.print("untyped narrow", Probe.bits(floats[0][0] * -2.5f));

        Base made = new Derived();
        Probe.print("constructor removed", made.name());
        Probe.print("constructor removed", made.tag);

        Probe.print("monitor held", 1);
        Probe.print("monitor held", 0);
        Probe.print("register before the throw", "kept");
        Probe.print("overlapping pair", 0x1_0000_0002L << 1);
        Probe.print("irreducible", irreducible(5, 0));
        Probe.print("irreducible", irreducible(5, 1));
        Probe.print("short array", "untouched");
    }

    static int irreducible(int count, int entersMidway) {
        int sum = 0;
        for (boolean skips = entersMidway != 0; skips || count > 0; skips = false) {
            if (!skips) {
                sum *= 3;
            }
            sum += count--;
        }
        return sum;
    }
}
