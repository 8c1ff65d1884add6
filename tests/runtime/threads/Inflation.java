import java.lang.ref.WeakReference;
import java.util.Arrays;

/** Locks keep their owners, counts and hashes as monitors are made, taken back and used again. */
public class Inflation {
    static class Cell {
        int value;

        synchronized void add(int depth) {
            if (depth == 0) value++;
            else add(depth - 1);
        }

        synchronized int hashWhileHeld() {
            return hashCode();
        }
    }

    /** Far more objects than may have monitors at once, with no collection to take them back. */
    static void many() {
        Cell[] cells = new Cell[5000];
        int[] hashes = new int[cells.length];
        Arrays.setAll(cells, i -> new Cell());
        Cell held = new Cell();
        synchronized (held) {
            int hash = held.hashWhileHeld();
            Arrays.setAll(hashes, i -> i % 2 == 0 ? cells[i].hashCode() : cells[i].hashWhileHeld());
            for (Cell cell : cells) cell.add(2);
            System.gc();
            System.out.println(Thread.holdsLock(held) + " " + (hash == held.hashCode()));
        }
        int sound = 0;
        for (int i = 0; i < cells.length; i++) {
            if (cells[i].value == 1 && hashes[i] == cells[i].hashCode() && !Thread.holdsLock(cells[i])) sound++;
        }
        System.out.println(sound + " " + Thread.holdsLock(held));
    }

    /** Threads meet on hashed objects while monitors come and go. */
    static void shared() throws InterruptedException {
        Cell[] cells = new Cell[1500];
        Arrays.setAll(cells, i -> new Cell());
        Thread[] threads = new Thread[3];
        Arrays.setAll(threads, t -> new Thread(() -> {
            for (int i = 0; i < 4 * cells.length; i++) {
                cells[i % cells.length].hashCode();
                cells[i % cells.length].add(i % 3);
                cells[0].add(1);
            }
        }));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        System.out.println(cells[0].value + " " + Arrays.stream(cells).filter(cell -> cell.value == 12).count());
    }

    /** An idle monitor neither keeps its object alive nor counts as held. */
    static void idle() {
        Cell cell = new Cell();
        cell.hashWhileHeld();
        try {
            cell.notify();
        } catch (IllegalMonitorStateException refused) {
            System.out.println(refused.getMessage());
        }
        WeakReference<Cell> weak = new WeakReference<>(cell);
        cell = null;
        System.gc();
        System.out.println(weak.get());
    }

    public static void main(String[] args) throws InterruptedException {
        many();
        shared();
        idle();
    }
}
