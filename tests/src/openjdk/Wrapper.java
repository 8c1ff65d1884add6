package oatmill;

import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;

/**
 * Runs one action of a test as jtreg does: in a thread group of its own, where any uncaught exception
 * fails it. The arguments are the action's kind, its class and the arguments of that.
 */
public class Wrapper extends ThreadGroup implements Runnable {
    /** The statuses are jtreg's, so that a test which ends the VM early does not pass. */
    static final int PASSED = 95, FAILED = 97;

    final String[] args;
    volatile boolean failed;

    Wrapper(String[] args) {
        super("MainThreadGroup");
        this.args = args;
    }

    public static void main(String[] args) throws InterruptedException {
        Wrapper wrapper = new Wrapper(args);
        Thread thread = new Thread(wrapper, wrapper, "MainThread");
        thread.start();
        thread.join();
        wrapper.end();
    }

    void end() {
        int status = failed ? FAILED : PASSED;
        try {
            System.exit(status);
        } catch (SecurityException refused) {
            // The test has left a security manager behind, so the status goes to the log.
            System.err.println("The wrapper's status is " + status);
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (!(thrown instanceof ThreadDeath)) {
            failed = true;
            thrown.printStackTrace();
            end();
        }
    }

    @Override
    public void run() {
        try {
            Class<?> test = Class.forName(args[1].substring(args[1].indexOf('/') + 1), false, ClassLoader.getSystemClassLoader());
            switch (args[0]) {
                case "testng" -> failed |= !WithTestNg.passes(test);
                case "junit" -> failed |= !WithJUnit.passes(test);
                default -> {
                    Method main = test.getMethod("main", String[].class);
                    main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
                }
            }
        } catch (InvocationTargetException thrown) {
            uncaughtException(Thread.currentThread(), thrown.getCause());
        } catch (ReflectiveOperationException thrown) {
            uncaughtException(Thread.currentThread(), thrown);
        }
    }

    static class WithTestNg {
        static boolean passes(Class<?> test) {
            TestNG testNg = new TestNG(false);
            TestListenerAdapter results = new TestListenerAdapter();
            testNg.setTestClasses(new Class<?>[] {test});
            testNg.addListener(results);
            testNg.run();
            var failures = new java.util.ArrayList<>(results.getFailedTests());
            failures.addAll(results.getConfigurationFailures());
            for (var failure : failures) {
                System.err.println("Failed: " + failure.getName());
                failure.getThrowable().printStackTrace();
            }
            return failures.isEmpty() && !testNg.hasFailure() && !results.getPassedTests().isEmpty();
        }
    }

    static class WithJUnit {
        static boolean passes(Class<?> test) {
            SummaryGeneratingListener results = new SummaryGeneratingListener();
            var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(test));
            LauncherFactory.create().execute(request.build(), results);
            results.getSummary().printFailuresTo(new PrintWriter(System.err, true));
            return results.getSummary().getTotalFailureCount() == 0 && results.getSummary().getTestsSucceededCount() > 0;
        }
    }
}
