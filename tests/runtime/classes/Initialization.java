import java.util.concurrent.CountDownLatch;

/** The order of class initialisation, its failures, and threads that wait for it. */
public class Initialization {
    static int say(String text) {
        System.out.println(text);
        return 1;
    }

    interface Plain { int X = say("Plain"); }
    interface Root { int X = say("Root"); default void root() {} }
    interface Middle extends Root { int X = say("Middle"); }
    interface Leaf extends Middle { int X = say("Leaf"); default void leaf() {} }
    static class Parent { static int inherited = say("Parent"); }
    static class Child extends Parent implements Plain, Leaf {
        static final String CONSTANT = "constant";
        static { say("Child"); }
    }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Failing { static int value = 1 / Integer.parseInt("0"); }
    static class FailingChild extends Failing { static int other; }
    static class Erring {
        static int value;
        static { if (value == 0) throw new AssertionError(); }
    }

    static final CountDownLatch STARTED = new CountDownLatch(1);
    static class Slow {
        static int value;
        static {
            STARTED.countDown();
            try {
                Thread.sleep(50);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            value = 42;
        }
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            for (Throwable t = thrown; t != null; t = t.getCause()) {
                say((t == thrown ? "" : "  caused by ") + t + " at " + t.getStackTrace()[0].getMethodName());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        say(Child.CONSTANT + new Child[1].length + Child.class.getName());
        Class.forName("Initialization$Child", false, Initialization.class.getClassLoader());
        say("inherited " + Child.inherited);
        new Child();
        say("middle " + Middle.X);
        say("cycle " + Ping.value + " " + Pong.value);
        for (int i = 0; i < 2; i++) {
            attempt(() -> FailingChild.other++);
            attempt(() -> Failing.value++);
            attempt(() -> Erring.value++);
        }
        Thread first = new Thread(() -> Slow.value += 0);
        first.start();
        STARTED.await();
        Thread.currentThread().interrupt();
        say("waited for " + Slow.value + ", still interrupted: " + Thread.interrupted());
        first.join();
    }
}
