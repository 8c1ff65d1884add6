/** What DexData.smali does. */
public class DexData {
    static void print(Object... values) {
        for (Object value : values) {
            Probe.print("is", value);
        }
    }

    static int branches(int x, int y) {
        boolean[] taken = {
            x == y, x == 0, x != y, x != 0, x < y, x < 0, x >= y, x >= 0, x > y, x > 0, x <= y, x <= 0,
        };
        int bits = 0;
        for (int i = 0; i < taken.length; i++) {
            bits |= taken[i] ? 0 : 1 << i;
        }
        return switch (x) {
            case -1, 1 -> 2 * x * bits;
            case -2, 2 -> ~bits;
            default -> bits;
        };
    }

    public static void main(String[] args) {
        print(1, -128, 0xfedc, -300, -0x7fff0000, -0x12345678, "jumbo", -7, "preset");
        print("base", "base".length(), -0x12345678, -0x12345678, 1, "no string");
        print(1, -2, "base");
        print("[3, 1, 2, 1, 3]", "[-1, " + 0x12345678 + ", 2, 1, 3]", "[1, 2, 3]", -0x123456789aL);
        for (int x = -3; x <= 3; x++) {
            print(branches(x, 1));
        }
    }
}
