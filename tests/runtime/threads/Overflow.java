/** Any thread survives the overflow of its stack, and gives up the locks that it took on the way. */
public class Overflow {
    static int depth;

    static synchronized void dive() {
        depth++;
        dive();
    }

    static int descend(int levels) {
        return levels == 0 ? 0 : 1 + descend(levels - 1);
    }

    static void overflow() {
        for (int i = 0; i < 2; i++) {
            depth = 0;
            try {
                dive();
            } catch (StackOverflowError e) {
                System.out.println(e + " " + (depth > 100) + " " + Thread.holdsLock(Overflow.class));
            }
        }
    }

    static void onThread(long stackSize, Runnable work) throws InterruptedException {
        Thread thread = new Thread(null, work, "diver", stackSize);
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        overflow();
        System.out.println(descend(8000));
        onThread(0, Overflow::overflow);
        onThread(1, Overflow::overflow);
        onThread(32 << 20, () -> System.out.println(descend(200_000)));
    }
}
