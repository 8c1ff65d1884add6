import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Threads allocate at once, and pass young objects to each other through an old array. */
public class Allocators {
    static final class Parcel {
        final int[] numbers;
        final String label;

        Parcel(int number) {
            numbers = new int[1 + (number % 500 == 0 ? 100_000 : number % 7)];
            numbers[numbers.length - 1] = number;
            label = Integer.toString(number);
        }

        int open() {
            int number = numbers[numbers.length - 1];
            if (Integer.parseInt(label) != number) throw new AssertionError(label);
            return number;
        }
    }

    public static void main(String[] args) throws Exception {
        AtomicReferenceArray<Parcel> shelf = new AtomicReferenceArray<>(500);
        AtomicLong total = new AtomicLong();
        System.gc();
        Thread[] threads = new Thread[12];
        for (int t = 0; t < threads.length; t++) {
            int first = t * 1000;
            threads[t] = new Thread(() -> {
                for (int number = first; number < first + 1000; number++) {
                    Parcel taken = shelf.getAndSet(number * 7 % shelf.length(), new Parcel(number));
                    if (taken != null) total.addAndGet(taken.open());
                    if (number % 5000 == 0) System.gc();
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();
        for (int i = 0; i < shelf.length(); i++) total.addAndGet(shelf.get(i).open());
        System.out.println(total);
    }
}
