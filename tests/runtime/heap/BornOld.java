// args: -XX:ParallelGCThreads=3
/** A young object that is stored into a new one is found, even if that was born old or finalizes. */
public class BornOld {
    static class Finalizing {
        Object held;

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            held = null;
        }
    }

    static volatile Object garbage;

    static void churn() {
        for (int i = 0; i < 40; i++) garbage = new byte[200_000];
    }

    static Object[] large(Object first, Object last) {
        Object[] array = new Object[1_000_000];
        array[0] = first;
        array[999_999] = last;
        return array;
    }

    static Object[][] nested(Object[] row) {
        Object[][] rows = new Object[2000][100];
        rows[1999] = row;
        return rows;
    }

    static Finalizing finalizing(Object held) {
        Finalizing made = new Finalizing();
        made.held = held;
        return made;
    }

    public static void main(String[] args) {
        Object[] large = large(new StringBuilder("first"), new StringBuilder("last"));
        Object[] copy = large.clone();
        Object[][] nested = nested(new Object[] {new StringBuilder("row")});
        Finalizing[] many = new Finalizing[300];
        for (int i = 0; i < many.length; i++) many[i] = finalizing(new int[] {i});
        churn();
        int sum = 0;
        for (Finalizing one : many) sum += ((int[]) one.held)[0];
        System.out.println(large[0] + " " + large[999_999] + " " + copy[999_999] + " " + nested[1999][0] + " " + sum);
    }
}
