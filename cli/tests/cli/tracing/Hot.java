import java.lang.reflect.Method;

/** Spends its time in one method, which it reaches through the runtime. */
public class Hot {
    private static final int[] NUMBERS = new int[4000];
    private static int sink;

    /** It is too large to inline, and its loop too short to have a safepoint. */
    static int crunch(int[] numbers, int hash) {
        for (int i = 0; i < numbers.length; i++) {
            hash = (hash ^ hash >>> 11) * 1000003 + numbers[i];
            hash = (hash ^ hash >>> 12) * 1000033 + numbers[i];
            hash = (hash ^ hash >>> 13) * 1000063 + numbers[i];
            hash = (hash ^ hash >>> 14) * 1000093 + numbers[i];
            hash = (hash ^ hash >>> 15) * 1000123 + numbers[i];
            hash = (hash ^ hash >>> 16) * 1000153 + numbers[i];
        }
        hash = (hash ^ hash >>> 9 ^ hash << 7) * 1000033 + (numbers[200] ^ numbers[300] >>> 6);
        hash = (hash ^ hash >>> 10 ^ hash << 8) * 1000037 + (numbers[201] ^ numbers[301] >>> 7);
        hash = (hash ^ hash >>> 11 ^ hash << 9) * 1000041 + (numbers[202] ^ numbers[302] >>> 8);
        hash = (hash ^ hash >>> 12 ^ hash << 10) * 1000045 + (numbers[203] ^ numbers[303] >>> 9);
        hash = (hash ^ hash >>> 13 ^ hash << 11) * 1000049 + (numbers[204] ^ numbers[304] >>> 10);
        hash = (hash ^ hash >>> 14 ^ hash << 12) * 1000053 + (numbers[205] ^ numbers[305] >>> 11);
        hash = (hash ^ hash >>> 15 ^ hash << 13) * 1000057 + (numbers[206] ^ numbers[306] >>> 12);
        hash = (hash ^ hash >>> 16 ^ hash << 14) * 1000061 + (numbers[207] ^ numbers[307] >>> 13);
        hash = (hash ^ hash >>> 17 ^ hash << 15) * 1000065 + (numbers[208] ^ numbers[308] >>> 14);
        return hash;
    }

    /** Small enough to be inlined anywhere. */
    static int step(int hash) {
        return crunch(NUMBERS, hash);
    }

    public static void repeat(int times) {
        for (int i = 0; i < times; i++) sink = step(sink);
    }

    static void rest(long milliseconds) throws Exception {
        Thread.sleep(milliseconds);
        sink++;
    }

    /** The arguments are how often to crunch, and how long to rest. */
    public static void main(String[] args) throws Exception {
        Method repeat = Hot.class.getMethod("repeat", int.class);
        repeat.invoke(null, Integer.parseInt(args[0]));
        System.out.println("done");
        rest(Long.parseLong(args[1]));
    }
}
