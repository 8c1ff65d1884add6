/** Each shape of switch: a chain, a table, a search that ends in tables, strings and enums. */
public class Switches {
    static final int MIN = Integer.MIN_VALUE;
    static final int MAX = Integer.MAX_VALUE;

    enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    static int onlyDefault(int x) {
        switch (x) {
            default: return 1;
        }
    }

    static int chain(int x) {
        switch (x) {
            case MIN: return 1;
            case 0: return 2;
            case MAX: return 3;
            default: return 4;
        }
    }

    static int tableWithHoles(int x) {
        int sum = 0;
        switch (x) {
            case -3: sum += 1;
            case -2: sum += 2; break;
            case 0: case 1: sum += 4;
            default: sum += 8;
            case 4: sum += 16; break;
            case 5: sum = x;
        }
        return sum;
    }

    static int tablesAtTheEnds(int x) {
        switch (x) {
            case MIN: return 1;
            case MIN + 1: return 2;
            case MIN + 2: return 3;
            case MIN + 3: return 4;
            case MAX - 3: return 5;
            case MAX - 2: return 6;
            case MAX - 1: return 7;
            case MAX: return 8;
            default: return 0;
        }
    }

    static int sparse(int x) {
        switch (x) {
            case -1000: return 1;
            case -7: case 7: return 2;
            case 0: case 2: return 3;
            case 1: case 3: case 1000: return 4;
            case 4: return 5;
            case 65536: return 6;
            case MAX - 1: return 7;
            default: return x;
        }
    }

    /** The upper half of the register must not count. */
    static int lowHalf(long x) {
        switch ((int) x) {
            case 0: return 10;
            case 1: return 11;
            case 2: return 13;
            case 3: return 17;
            default: return 0;
        }
    }

    static Object references(int x, Object a, Object b) {
        Object chosen = null;
        switch (x) {
            case 0: chosen = a; break;
            case 1: Probe.collect();
            case 2: chosen = b; break;
            case 3: break;
            case 4: a = b;
            default: chosen = new StringBuilder().append(a);
        }
        Probe.collect();
        return chosen;
    }

    static int strings(String text) {
        switch (text) {
            case "Aa": return 1;
            case "BB": return 2;
            case "": return 3;
            default: return 4;
        }
    }

    static int machine(int steps) {
        int state = 0, trace = 0;
        while (steps-- > 0) {
            switch (state) {
                case 0: state = 2; continue;
                case 1: state = 4; break;
                case 2: state = steps % 3 == 0 ? 1 : 3; break;
                case 3: state = 0; trace ^= steps; break;
                default: state = 3;
            }
            trace = trace * 5 + state;
        }
        return trace;
    }

    public static void main(String[] args) {
        for (int around : new int[] {MIN, -1000, -4, 4, 1000, 65536}) {
            for (int offset = -5; offset <= 5; offset++) {
                int x = around + offset;
                Probe.print(x + ": " + onlyDefault(x) + " " + chain(x) + " " + tableWithHoles(x) + " "
                        + tablesAtTheEnds(x) + " " + sparse(x) + " " + lowHalf(x + (5L << 32)) + " "
                        + references(x, "a", "b"));
            }
        }
        for (String text : new String[] {"Aa", "BB", "C#", ""}) {
            Probe.print(text, strings(text));
        }
        Probe.attempt("null", () -> strings(null));
        for (Suit suit : Suit.values()) {
            switch (suit) {
                case DIAMONDS: case HEARTS: Probe.print("red", suit); break;
                case SPADES: Probe.print("black", suit);
            }
        }
        Probe.print("machine", machine(100));
    }
}
