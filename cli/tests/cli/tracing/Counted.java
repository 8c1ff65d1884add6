/** Makes a known number of calls, and ends in the way that its argument names. */
public class Counted {
    private int value;
    private static int depth;

    int value() {
        return value;
    }

    static void empty() {}

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    /** Of every four calls, one throws, one divides by zero and one throws null. */
    static int risky(int n) {
        if (n % 4 == 0) throw new IllegalStateException();
        if (n % 4 == 1) throw null;
        return 1 / (n % 4 - 2);
    }

    synchronized int relay(int n) {
        return risky(n);
    }

    static void work() {
        Counted counted = new Counted();
        for (int i = 0; i < 200; i++) {
            try {
                counted.relay(i);
            } catch (RuntimeException e) {
                empty();
            }
        }
    }

    /** One call, whose loop moves into compiled code. */
    static long loop() {
        Counted counted = new Counted();
        long sum = 0;
        for (int i = 0; i < 5000; i++) {
            sum += counted.value() + Long.reverse(i);
            if (i % 10 == 0) sum += (long) StrictMath.sqrt(i) + java.lang.reflect.Array.getLength(new int[1]);
        }
        return sum;
    }

    static void dive() {
        depth++;
        dive();
    }

    static void end(String how) throws Exception {
        switch (how) {
            case "exit" -> System.exit(3);
            case "throw" -> throw new Exception();
            case "wait" -> {
                System.out.println("ready");
                Thread.sleep(Long.MAX_VALUE);
            }
            case "overflow" -> {
                try {
                    dive();
                } catch (StackOverflowError e) {
                    System.out.println(depth);
                }
            }
            default -> {}
        }
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = {
            new Thread(Counted::work, "plain"),
            new Thread(Counted::work, "tab\tand\nline <&>"),
            new Thread(Counted::work, ""),
        };
        for (Thread thread : threads) thread.start();
        fibonacci(15);
        loop();
        for (Thread thread : threads) thread.join();
        end(args[0]);
    }
}
