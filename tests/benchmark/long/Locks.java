import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** A bank with monitors, explicit locks and atomics, run first by one teller and then by two. */
public class Locks {
    static class Account {
        private long balance;

        synchronized void deposit(long amount) {
            balance = balance() + amount;
        }

        synchronized long balance() {
            return balance;
        }
    }

    final Account[] accounts = new Account[64];
    /** Its keys have identity hashes, and are locked as well. */
    final Map<Account, LongAdder> visits = new ConcurrentHashMap<>();
    final AtomicLong turnover = new AtomicLong();
    final AtomicInteger largest = new AtomicInteger();
    final List<Integer> audits = Collections.synchronizedList(new ArrayList<>());
    final Lock feeLock = new ReentrantLock();
    long fees;

    public static void main(String[] args) throws Exception {
        Locks bank = new Locks();
        Arrays.setAll(bank.accounts, number -> new Account());
        int size = Integer.getInteger("size", 100);
        bank.serve(0, size * 150_000);
        ExecutorService tellers = Executors.newFixedThreadPool(2);
        List<Future<?>> shifts = new ArrayList<>();
        for (int shift = 1; shift <= size; shift++) {
            int seed = shift;
            shifts.add(tellers.submit(() -> bank.serve(seed, 30_000)));
        }
        for (Future<?> shift : shifts) {
            shift.get();
        }
        tellers.shutdown();
        long checksum = bank.turnover.get() + bank.largest.get() + bank.fees + bank.audits.size();
        for (Account account : bank.accounts) {
            checksum = checksum * 31 + account.balance() + bank.visits.get(account).sum();
        }
        System.out.println(checksum);
    }

    void serve(int seed, int transfers) {
        Random random = new Random(seed);
        for (int transfer = 0; transfer < transfers; transfer++) {
            Account from = accounts[random.nextInt(accounts.length)];
            int amount = random.nextInt(10_000);
            from.deposit(-amount);
            accounts[random.nextInt(accounts.length)].deposit(amount);
            visits.computeIfAbsent(from, account -> new LongAdder()).increment();
            turnover.addAndGet(amount);
            largest.accumulateAndGet(amount, Math::max);
            if (amount < 100) {
                audits.add(amount);
            }
            feeLock.lock();
            try {
                fees += amount / 100;
            } finally {
                feeLock.unlock();
            }
        }
    }
}
