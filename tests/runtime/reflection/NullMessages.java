// jvm-only
/** What a NullPointerException says of variables, which DEX numbers differently. */
public class NullMessages {
    Object field;

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static void parameter(long wide, String text) { text.length(); }

    void instanceParameter(int[] first, int[][] second, int index) { first[0] = second[index][0]; }

    void receiver() { field.toString(); }

    static void reassigned(String text) {
        text = null;
        text.length();
    }

    static void local() {
        double wide = 1;
        Object[] array = {null};
        int index = (int) wide - 1;
        array[index].hashCode();
    }

    static void assignedInOneBranch(String text, boolean flag) {
        if (flag) text = null;
        text.length();
    }

    static void assignedInFirstBranch(String text, boolean flag) {
        if (flag) text = null; else flag = true;
        text.length();
    }

    static void assignedInSecondBranch(String text, boolean flag) {
        if (flag) flag = false; else text = null;
        text.length();
    }

    static void assignedLater(String text) {
        for (int i = 0; i < 2; i++) {
            text.length();
            text = "";
        }
    }

    static void inHandler(String text) {
        text = null;
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            text.length();
        }
    }

    static void either(String one, String other, boolean flag) { (flag ? one : other).length(); }

    static void duplicated(long[] array, NullMessages[] objects) {
        if (objects == null) array[0]++;
        objects[0].field = objects[1].field = "";
    }

    static void switched(String text, int key) {
        switch (key) {
            case 1: key = 7; break;
            case 2: text = null; break;
            default: key = 9;
        }
        text.length();
    }

    public static void main(String[] args) {
        attempt(() -> parameter(1, null));
        attempt(() -> new NullMessages().instanceParameter(null, new int[1][], 0));
        attempt(() -> new NullMessages().instanceParameter(null, new int[1][1], 0));
        attempt(() -> new NullMessages().receiver());
        attempt(() -> reassigned(""));
        attempt(() -> local());
        attempt(() -> assignedInOneBranch(null, false));
        attempt(() -> assignedInFirstBranch(null, false));
        attempt(() -> assignedInSecondBranch(null, false));
        attempt(() -> assignedLater(null));
        attempt(() -> inHandler(null));
        attempt(() -> either(null, null, true));
        attempt(() -> duplicated(null, null));
        attempt(() -> duplicated(null, new NullMessages[2]));
        attempt(() -> duplicated(null, new NullMessages[] {null, new NullMessages()}));
        attempt(() -> switched(null, 1));
        attempt(() -> { throw null; });
        attempt(() -> new String((char[]) null));
        attempt(() -> "".concat(null));
    }
}
