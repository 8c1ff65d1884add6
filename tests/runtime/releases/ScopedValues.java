// jvm-only
// releases: 21 25
// args on 21: --enable-preview
import java.util.NoSuchElementException;

/** Bindings nest, are each thread's own, and outlast collections and overflows. */
public class ScopedValues {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static void show() {
        System.out.println(USER.orElse("nobody") + " " + DEPTH.isBound());
    }

    static void showInAnotherThread() {
        try {
            Thread.startVirtualThread(() -> {
                show();
                ScopedValue.where(USER, "virtual").run(ScopedValues::show);
            }).join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Each level must find its own binding again, however the one below has ended. */
    static void descend(int depth) {
        ScopedValue.where(DEPTH, depth).run(() -> {
            try {
                descend(DEPTH.get() + 1);
            } catch (StackOverflowError e) {
                // The deepest levels only unwind.
            }
            if (DEPTH.get() != depth) throw new AssertionError(DEPTH.get() + " at " + depth);
        });
    }

    public static void main(String[] args) throws Exception {
        try {
            USER.get();
        } catch (NoSuchElementException e) {
            System.out.println("unbound");
        }
        ScopedValue.where(USER, new String("outer")).run(() -> {
            show();
            System.gc();
            show();
            ScopedValue.where(USER, "inner").where(DEPTH, 1).run(ScopedValues::show);
            try {
                ScopedValue.where(USER, "failing").run(() -> { throw new IllegalStateException(USER.get()); });
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
            showInAnotherThread();
            show();
        });
        System.out.println(ScopedValue.where(DEPTH, 20).call(() -> DEPTH.get() + 1));

        Thread shallow = new Thread(null, () -> { descend(0); show(); }, "shallow", 128 << 10);
        shallow.start();
        shallow.join();
    }
}
