import static org.hamcrest.CoreMatchers.hasItem;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.util.Arrays;
import org.junit.Before;
import org.junit.Ignore;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runners.Parameterized;

/** A JUnit 4 suite with every outcome that a test can have. It is reported without times. */
@RunWith(org.junit.runners.Suite.class)
@org.junit.runners.Suite.SuiteClasses({Suite.Outcomes.class, Suite.Squares.class})
public class Suite {
    public static class Outcomes {
        @Rule public final TemporaryFolder folder = new TemporaryFolder();
        int prepared;

        @Before public void prepare() { prepared++; }
        @Test public void passes() { assertEquals(1, prepared); }
        @Test public void fails() { assertEquals("oatmill", "oatmeal"); }
        @Test public void mismatches() { assertThat(Arrays.asList(1, 2), hasItem(3)); }
        @Test public void crashes() { System.out.println(1 / (prepared - 1)); }
        @Test(expected = NumberFormatException.class) public void throwsAsExpected() { Integer.parseInt("x"); }
        @Test(timeout = 60_000) public void runsInAThread() { assertEquals("Time-limited test", Thread.currentThread().getName()); }
        @Test public void writes() throws IOException { assertEquals(0, folder.newFile().length()); }
        @Test public void assumes() { assumeTrue(false); }
        @Test @Ignore public void isIgnored() {}
    }

    @RunWith(Parameterized.class)
    public static class Squares {
        @Parameterized.Parameter(0) public int root;
        @Parameterized.Parameter(1) public int square;

        @Parameterized.Parameters(name = "{0} squared is {1}")
        public static Object[][] cases() { return new Object[][] {{2, 4}, {3, 9}, {4, 15}}; }

        @Test public void agree() { assertEquals(square, root * root); }
    }

    public static void main(String[] args) {
        JUnitCore junit = new JUnitCore();
        junit.addListener(new RunListener() {
            @Override public void testStarted(Description test) { System.out.println(test); }
            @Override public void testFailure(Failure failure) { System.out.print(failure.getTrimmedTrace()); }
        });
        Result result = junit.run(Suite.class);
        System.out.printf("%d run, %d failed, %d ignored%n", result.getRunCount(), result.getFailureCount(), result.getIgnoreCount());
    }
}
