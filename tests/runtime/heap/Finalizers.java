import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A finalizer runs once, after weak references are cleared and before phantom ones are. */
public class Finalizers {
    static final Semaphore finalized = new Semaphore(0);
    static final AtomicInteger total = new AtomicInteger();
    static final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    static volatile Phoenix revived;
    static Reference<Object> weak, phantom;

    static class Mortal {
        final int[] worth;

        Mortal(int worth) {
            this.worth = new int[] {worth};
        }

        @Override
        protected void finalize() {
            total.addAndGet(worth[0]);
            finalized.release();
            throw new IllegalStateException("is ignored");
        }
    }

    static class Phoenix {
        final StringBuilder name = new StringBuilder("phoenix");

        @Override
        protected void finalize() {
            revived = this;
            finalized.release();
        }
    }

    static void makeMortals() {
        for (int i = 1; i <= 100; i++) new Mortal(i);
    }

    static void makePhoenix() {
        Phoenix phoenix = new Phoenix();
        weak = new WeakReference<>(phoenix);
        phantom = new PhantomReference<>(phoenix, queue);
    }

    static void showPhoenix() {
        System.out.println(revived.name + " " + weak.get() + " " + queue.poll());
    }

    public static void main(String[] args) throws Exception {
        makeMortals();
        System.gc();
        finalized.acquire(100);
        System.out.println(total);

        makePhoenix();
        System.gc();
        finalized.acquire();
        System.gc();
        showPhoenix();
        revived = null;
        do {
            System.gc();
        } while (queue.remove(10) != phantom);
        System.runFinalization();
        System.out.println(revived + " " + finalized.availablePermits());
    }
}
