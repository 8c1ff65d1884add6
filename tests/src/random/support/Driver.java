/** Runs each random program for some rounds, and prints a digest of all that it returned, threw and stored. */
final class Driver {
    static final long[] INTEGERS = {
        Integer.MIN_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE - 1, Long.MIN_VALUE, Long.MAX_VALUE,
        -1, -128, 127, 255, 32768, 65535, 31, 32, 63, 64, 1L << 32,
    };
    static final double[] REALS = {
        0.0, -0.0, 0.5, -2.5, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE, Double.MAX_VALUE, Float.MIN_VALUE, Float.MAX_VALUE, 0x1p31, -0x1p31, 0x1p63,
    };

    static int rounds, skipped;
    static long state, digest;

    /** An argument says how many programs to skip, to get past one that has ended the process. */
    static void start(String[] args, int roundsEach) {
        rounds = roundsEach;
        skipped = args == null || args.length == 0 ? 0 : Integer.parseInt(args[0]);
    }

    static void run(String name, Node program) {
        if (skipped-- > 0) return;
        state = digest = 0;
        for (int round = 0; round < rounds; round++) {
            prepare(program, round);
            int late = round >= rounds - 1 - rounds / 8 ? 1 : 0;
            try {
                add(program.run(late, (int) integer(), (int) integer(), integer(), (float) real(), real()));
            } catch (Throwable thrown) {
                add(thrown.getClass().getName().hashCode());
            }
            addWorld();
            add(program, 1);
        }
        Probe.print(name, digest);
    }

    static long integer() {
        state = state * 6364136223846793005L + 1442695040888963407L;
        int dice = (int) (state >>> 33);
        if (dice % 4 == 0) return state;
        return dice % 4 == 1 ? INTEGERS[dice / 4 % INTEGERS.length] : dice / 4 % 12 - 2;
    }

    static double real() {
        long integer = integer();
        int dice = (int) (state >>> 44);
        return dice % 4 == 0 ? REALS[dice / 4 % REALS.length] : integer / 4.0;
    }

    static void prepare(Node program, int round) {
        long integer = integer();
        double real = real();
        program.b = World.b = (byte) integer;
        program.c = World.c = (char) integer();
        program.s = program.volatileShort = (short) integer();
        program.i = World.volatileInt = (int) integer();
        program.j = World.i = (int) integer();
        program.l = World.l = integer();
        program.f = World.f = (float) real;
        program.d = program.volatileDouble = World.d = real();
        program.next = World.node = World.other = program;
        World.trace = 0;

        int length = round % 8 == 5 ? round / 8 : 8;
        World.bytes = new byte[length];
        World.chars = new char[length];
        World.shorts = new short[length];
        World.longs = new long[length];
        World.floats = new float[length];
        World.doubles = new double[length];
        World.nodes = new Node[length];
        program.ints = World.ints = new int[length];
        World.moreInts = round % 2 == 0 ? World.ints : new int[9];
        for (int i = 0; i < length; i++) {
            World.longs[i] = integer = integer();
            World.ints[i] = (int) integer;
            World.bytes[i] = (byte) integer;
            World.chars[i] = (char) integer;
            World.shorts[i] = (short) integer;
            World.doubles[i] = i % 4 == 1 ? real : integer;
            World.floats[i] = (float) World.doubles[i];
            World.nodes[i] = program;
        }
    }

    static void add(long value) {
        digest = (digest ^ digest >>> 29) * 0x9e3779b97f4a7c15L + value;
    }

    static void addReal(double value) {
        add(Double.doubleToLongBits(value));
    }

    static void add(Node node, int depth) {
        add(node == null ? 0 : 1);
        if (node == null) return;
        add(node.b + 3 * node.c + 5 * node.s + 7 * node.i + 11 * node.j + 13 * node.volatileShort + 17 * node.l);
        addReal(node.f);
        addReal(node.d);
        addReal(node.volatileDouble);
        if (depth > 0) add(node.next, depth - 1);
    }

    static void addWorld() {
        add(World.b + 3 * World.c + 5 * World.i + 7 * World.volatileInt + 11 * World.l + 13 * World.trace);
        addReal(World.f);
        addReal(World.d);
        add(World.node, 0);
        add(World.other, 1);
        long sum = 0;
        if (World.bytes != null) for (byte element : World.bytes) sum = sum * 31 + element;
        if (World.chars != null) for (char element : World.chars) sum = sum * 31 + element;
        if (World.shorts != null) for (short element : World.shorts) sum = sum * 31 + element;
        if (World.ints != null) for (int element : World.ints) sum = sum * 31 + element;
        if (World.moreInts != null) for (int element : World.moreInts) sum = sum * 31 + element;
        if (World.longs != null) for (long element : World.longs) sum = sum * 31 + element;
        if (World.nodes != null) for (Node element : World.nodes) sum = sum * 31 + (element == null ? 0 : element.i);
        if (World.floats != null) for (float element : World.floats) addReal(element);
        if (World.doubles != null) for (double element : World.doubles) addReal(element);
        add(sum);
    }
}
