/** A monitor that is entered again, or straight after it was left, still excludes and still unwinds. */
public class NestedLocks {
    long balance;
    int[] cells = new int[4];

    synchronized long balance() {
        return balance;
    }

    synchronized int cell(int index) {
        return cells[index];
    }

    synchronized void add(int amount) {
        balance = balance() + amount + cell(amount % 5);
    }

    int work(int turn) {
        synchronized (this) {
            balance++;
        }
        synchronized (this) {
            balance += 2;
        }
        try {
            add(turn);
        } catch (ArrayIndexOutOfBoundsException thrown) {
            return Thread.holdsLock(this) ? 1_000_000 : 1;
        }
        return Thread.holdsLock(this) ? 1_000_000 : 0;
    }

    public static void main(String[] args) throws InterruptedException {
        NestedLocks account = new NestedLocks();
        int[] failures = new int[3];
        Thread[] threads = new Thread[failures.length];
        for (int index = 0; index < threads.length; index++) {
            int own = index;
            threads[index] = new Thread(() -> {
                for (int turn = 0; turn < 4000; turn++) failures[own] += account.work(turn < 3000 ? turn % 4 : turn);
            });
            threads[index].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(account.balance() + " " + java.util.Arrays.toString(failures));
    }
}
