import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * SECONDS: eight threads allocate, and move money between accounts under their locks. After each
 * tenth of the time it checks the accounts, and prints the transfers so far, the live heap and the
 * resident memory, both in KiB.
 */
public class Soak {
    static final int THREADS = 8, ROUNDS = 10, ACCOUNTS = 64, OPENING_BALANCE = 1000;
    static final AtomicReferenceArray<Account> BANK = new AtomicReferenceArray<>(ACCOUNTS);
    /** Keeps receipts long enough for some to grow old before they die. */
    static final AtomicReferenceArray<Receipt> FILED = new AtomicReferenceArray<>(20_000);
    static final long[] TRANSFERS = new long[THREADS];
    static final CyclicBarrier PAUSE = new CyclicBarrier(THREADS + 1);
    static volatile boolean working;

    static final class Account {
        long balance;
        boolean closed;
        Receipt latest;

        Account(long balance) {
            this.balance = balance;
        }
    }

    static final class Receipt {
        final String text;
        final int[] numbers;

        Receipt(int number) {
            text = Integer.toString(number);
            numbers = new int[1 + number % 32];
            numbers[numbers.length - 1] = number;
        }

        void check() {
            if (Integer.parseInt(text) != numbers[numbers.length - 1]) throw new AssertionError(text);
        }
    }

    static void transfer(int number) throws InterruptedException {
        int low = number % (ACCOUNTS - 1), high = low + 1 + number / ACCOUNTS % (ACCOUNTS - 1 - low);
        Account from = BANK.get(low), to = BANK.get(high);
        Receipt receipt = new Receipt(number);
        synchronized (from) {
            synchronized (to) {
                if (from.closed || to.closed) return;
                from.balance -= number % 100;
                if (number % 1024 == 0) Thread.yield();
                to.balance += number % 100;
                if (to.latest != null) to.latest.check();
                to.latest = receipt;
                // A lock that was fought over then dies with its account, and must be given back.
                if (number % 16 == 1) {
                    to.closed = true;
                    BANK.set(high, new Account(to.balance));
                }
            }
        }
        if (number % 64 == 2) {
            synchronized (receipt) {
                receipt.notifyAll();
                if (receipt.hashCode() % 64 == 0) receipt.wait(1);
            }
        }
        Receipt replaced = FILED.getAndSet(number % FILED.length(), receipt);
        if (replaced != null) replaced.check();
    }

    static void work(int thread) {
        java.util.SplittableRandom random = new java.util.SplittableRandom(thread);
        try {
            while (true) {
                PAUSE.await();
                for (; working; TRANSFERS[thread]++) transfer(random.nextInt(1 << 30));
                PAUSE.await();
            }
        } catch (Throwable thrown) {
            thrown.printStackTrace();
            System.exit(1);
        }
    }

    static String residentKibibytes() throws Exception {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("RssAnon:")) return line.replaceAll("\\D", "");
        }
        throw new AssertionError("no RssAnon");
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < ACCOUNTS; i++) BANK.set(i, new Account(OPENING_BALANCE));
        for (int i = 0; i < FILED.length(); i++) FILED.set(i, new Receipt(i));
        for (int i = 0; i < THREADS; i++) {
            int number = i;
            Thread thread = new Thread(() -> work(number));
            thread.setDaemon(true);
            thread.start();
        }
        for (int round = 0; round < ROUNDS; round++) {
            working = true;
            PAUSE.await();
            Thread.sleep(Long.parseLong(args[0]) * 1000 / ROUNDS);
            working = false;
            PAUSE.await();

            long money = 0, transfers = 0;
            for (int i = 0; i < ACCOUNTS; i++) money += BANK.get(i).balance;
            if (money != ACCOUNTS * OPENING_BALANCE) throw new AssertionError("money: " + money);
            for (long count : TRANSFERS) transfers += count;
            System.gc();
            long live = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            System.out.println(transfers + " " + (live >> 10) + " " + residentKibibytes());
        }
    }
}
