// jvm-only
// releases: 21 25
// args: --finalization=disabled
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

public class NoFinalization {
    static volatile boolean finalized;

    @Override
    @SuppressWarnings("removal")
    protected void finalize() {
        finalized = true;
    }

    public static void main(String[] args) throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        var reference = new PhantomReference<>(new NoFinalization(), queue);
        for (int i = 0; i < 600 && queue.remove(100) == null; i++) {
            System.gc();
        }
        System.out.println(reference.refersTo(null) + " " + finalized);
    }
}
