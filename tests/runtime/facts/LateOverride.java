import java.util.concurrent.CountDownLatch;

/**
 * A call that has had one callee gets another while its compiled frame is running. Each case has
 * classes of its own, and meets the subclass only after it has run long enough to be compiled.
 */
public class LateOverride {
    static final int TURNS = 30_000;
    static final int LATE = TURNS - 10;

    /** By name, so that nothing has loaded the class before. */
    @SuppressWarnings("unchecked")
    static <T> T make(String name) {
        try {
            return (T) Class.forName("LateOverride$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Plain { int value() { return 1; } }
    static class PlainHeir extends Plain { int value() { return 1000; } }

    static long inALoop() {
        Plain receiver = new Plain();
        long sum = 0;
        double mean = 0;
        for (int turn = 0; turn < TURNS; turn++) {
            if (turn == LATE) receiver = make("PlainHeir");
            sum += receiver.value();
            mean += 0.5;
        }
        return sum + (long) mean;
    }

    abstract static class Deep { abstract int value(int turn); }
    static class OnlyDeep extends Deep { int value(int turn) { return turn & 1; } }
    static class ThrowingDeep extends Deep {
        int value(int turn) { throw new IllegalStateException(callers()); }
    }
    static Deep deep = new OnlyDeep();

    static String callers() {
        StringBuilder names = new StringBuilder();
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            names.append(frame.getMethodName()).append(' ');
        }
        return names.toString();
    }

    static int inner(int turn) {
        if (turn == LATE) deep = make("ThrowingDeep");
        return deep.value(turn) + turn;
    }

    static int middle(int turn) { return 3 * turn + inner(turn); }

    static String outer(int turn, float kept) {
        try {
            return middle(turn) < 0 ? "negative" : null;
        } catch (IllegalStateException e) {
            return e.getMessage() + turn + " " + kept;
        }
    }

    static String inInlinedFrames() {
        for (int turn = 0; ; turn++) {
            String said = outer(turn, turn / 4f);
            if (said != null) return said;
        }
    }

    static class Locked { int value() { return 1; } }
    static class LockedHeir extends Locked {
        int value() { return Thread.holdsLock(LOCK) && Thread.holdsLock(LateOverride.class) ? 1000 : -1; }
    }
    static final Object LOCK = new Object();
    static Locked locked = new Locked();

    static synchronized int underLocks(int turn) {
        synchronized (LOCK) {
            if (turn == LATE) locked = make("LockedHeir");
            return locked.value();
        }
    }

    static class Pair {
        byte low;
        long high;
        Object link;
    }
    static class Scalar { int value() { return 1; } }
    static class ScalarHeir extends Scalar { int value() { return 1000; } }
    static Scalar scalar = new Scalar();

    /** None of its objects escapes, and one is locked. */
    static long withObjects(int turn) {
        Pair first = new Pair(), second = new Pair();
        int[] cells = {turn, -turn};
        first.low = (byte) turn;
        first.link = "kept";
        second.high = (long) turn << 33;
        second.link = cells;
        synchronized (first) {
            if (turn == LATE) scalar = make("ScalarHeir");
            first.high = scalar.value();
        }
        return first.low + first.high + second.high + cells[0] * 3 + cells[1]
                + (first.link == "kept" ? 1 : 0) + (second.link == null ? 0 : 2);
    }

    static class Shared { boolean isLast() { return false; } }
    static class SharedHeir extends Shared { boolean isLast() { return true; } }
    static volatile Shared shared = new Shared();

    static void inAnotherThread() throws InterruptedException {
        CountDownLatch isHot = new CountDownLatch(1);
        Thread spinner = new Thread(() -> {
            for (int turn = 0; !shared.isLast(); turn++) {
                if (turn == TURNS) isHot.countDown();
            }
        });
        spinner.start();
        isHot.await();
        shared = make("SharedHeir");
        spinner.join();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(inALoop());
        System.out.println(inInlinedFrames());
        long locks = 0, objects = 0;
        for (int turn = 0; turn < TURNS; turn++) locks += underLocks(turn);
        System.out.println(locks + " " + Thread.holdsLock(LOCK) + " " + Thread.holdsLock(LateOverride.class));
        for (int turn = 0; turn < TURNS; turn++) objects += withObjects(turn);
        System.out.println(objects);
        inAnotherThread();
        System.out.println("joined");
    }
}
