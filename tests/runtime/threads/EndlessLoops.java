/** The collector can stop threads whose inner loops have no suspend check, or whose counters never arrive. */
public class EndlessLoops {
    static volatile int started;

    public static void main(String[] args) throws InterruptedException {
        int[] array = new int[64];
        Runnable[] loops = {
            () -> {
                for (;;) for (int i = 0; i < array.length; i++) array[i]++;
            },
            () -> {
                for (int i = 0; ; i++) array[i & 63]++;
            },
            () -> {
                for (int i = 0; i != 7; i += 2) array[0]++;
            },
        };
        for (Runnable loop : loops) {
            int count = started;
            Thread thread = new Thread(() -> {
                started++;
                loop.run();
            });
            thread.setDaemon(true);
            thread.start();
            while (started == count) Thread.sleep(1);
        }
        Thread.sleep(10);
        System.gc();
        System.out.println("collected");
    }
}
