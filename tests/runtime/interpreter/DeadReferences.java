import java.lang.ref.WeakReference;

/** A frame keeps exactly what it may still use, on the paths of exceptions too. */
public class DeadReferences {
    static int collectAndFail() {
        System.gc();
        throw new IllegalStateException();
    }

    static String nested(int depth, String kept) {
        if (depth == 0) System.gc();
        return depth == 0 ? "" : nested(depth - 1, new String(kept)).concat(kept);
    }

    public static void main(String[] args) {
        WeakReference<Object> temporary = new WeakReference<>(new int[100]);
        Object local = new Object();
        WeakReference<Object> cleared = new WeakReference<>(local);
        local = null;
        System.gc();
        System.out.println(temporary.get() + " " + cleared.get());

        String forHandler = new String("kept for the handler");
        try {
            forHandler = String.valueOf(collectAndFail());
        } catch (IllegalStateException thrown) {
            System.gc();
            System.out.println(forHandler + " " + thrown);
        }
        System.out.println(nested(60, "k"));
    }
}
