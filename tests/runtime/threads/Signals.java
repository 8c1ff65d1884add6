// jvm-only
import java.util.concurrent.Semaphore;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** Handlers run, reserved signals are refused, and TERM ends the program through its hooks. */
public class Signals {
    public static void main(String[] args) throws Exception {
        Semaphore handled = new Semaphore(0);
        Signal signal = new Signal("WINCH");
        SignalHandler handler = received -> {
            System.out.println(received + " on " + Thread.currentThread().getName());
            handled.release();
        };
        System.out.println(Signal.handle(signal, handler) == SignalHandler.SIG_DFL);
        for (int i = 0; i < 2; i++) {
            Signal.raise(signal);
            handled.acquire();
        }
        System.out.println(Signal.handle(signal, SignalHandler.SIG_IGN) == handler);
        for (String name : new String[] {"SEGV", "KILL", "NONE"}) {
            try {
                Signal.handle(new Signal(name), handler);
            } catch (IllegalArgumentException e) {
                System.out.println(e);
            }
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Signal.raise(new Signal("TERM"));
        Thread.sleep(Long.MAX_VALUE);
    }
}
