// jvm-only
// releases: 25
import java.lang.StackWalker.Option;
import java.util.Set;

/** Walks that ask only for classes, over more frames than one batch holds. */
public class ClassFrames {
    static void walk(int more) {
        if (more > 0) {
            walk(more - 1);
            return;
        }
        StackWalker classes = StackWalker.getInstance(Set.of(Option.DROP_METHOD_INFO, Option.RETAIN_CLASS_REFERENCE));
        long own = classes.walk(frames -> frames.filter(frame -> frame.getDeclaringClass() == ClassFrames.class).count());
        System.out.println(own + " " + classes.getCallerClass());
        try {
            classes.forEach(StackWalker.StackFrame::getMethodName);
        } catch (UnsupportedOperationException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        for (int depth : new int[] {0, 5, 6, 7, 100}) walk(depth);
    }
}
