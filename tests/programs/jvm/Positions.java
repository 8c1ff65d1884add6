/** Each implicit exception is laid to the right instruction, in the frame that threw and its caller. */
public class Positions {
    int first, second;
    volatile long shared;
    Positions next;

    interface Case {
        long run(Positions a, Positions b, int[] array, int n);
    }

    int get() {
        return first;
    }

    private int own() {
        return 1;
    }

    static int divide(int x, int y) {
        return x / y;
    }

    static final Case[] CASES = {
        (a, b, array, n) -> a.first + b.second + array.length,
        (a, b, array, n) -> {
            // The first load may be folded into the addition, after the second.
            int x = a.first, y = b.second;
            return y + x;
        },
        (a, b, array, n) -> {
            int x = a.first;
            return n / (n - 1) + x;
        },
        (a, b, array, n) -> a.first < n ? b.first : a.next.next.first,
        (a, b, array, n) -> (a.first = 1) + (b.second = n) + (a.shared = 3) + b.shared,
        (a, b, array, n) -> a.get() + b.own() + ((Comparable<Object>) (Object) a.next).compareTo(b),
        (a, b, array, n) -> array[n] + array[n + 1] + (array[n - 1] = 3),
        (a, b, array, n) -> 7 / n + 7L % (n - 1) + divide(n, n - 2),
        (a, b, array, n) -> new int[n - 1].length + ((String) (Object) a).length(),
        (a, b, array, n) -> {
            Object[] strings = new String[2];
            strings[n] = a;
            synchronized (b) {
                return b.next.first;
            }
        },
        (a, b, array, n) -> {
            try {
                return a.first + array[n] / n + b.get();
            } catch (IllegalStateException other) {
                return -1;
            }
        },
        (a, b, array, n) -> {
            int unused = a.first;
            int length = array.length;
            return b.first == 5 ? 1 : 0;
        },
    };

    public static void main(String[] args) throws Exception {
        for (int index = 0; index < CASES.length; index++) {
            StringBuilder line = new StringBuilder();
            for (int input = 0; input < 24; input++) {
                Positions a = (input & 1) == 0 ? new Positions() : null;
                Positions b = (input & 2) == 0 ? new Positions() : null;
                int[] array = (input & 4) == 0 ? new int[2] : null;
                try {
                    line.append(CASES[index].run(a, b, array, input >> 3));
                } catch (RuntimeException thrown) {
                    line.append(thrown.getClass().getName(), 10, 17).append(Probe.position(thrown, 0));
                }
                line.append(' ');
            }
            Probe.print("case " + index, line);
        }
        try {
            divide(1, divide(0, 1));
        } catch (ArithmeticException thrown) {
            Probe.print("caller", Probe.position(thrown, 1));
        }
    }
}
