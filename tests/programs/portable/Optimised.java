import java.util.Arrays;

/** Code that the loop, memory and escape optimisations change, at the edges of what they may do. */
public class Optimised {
    static final class Cell {
        int value;
        byte small;
        Object held;

        Cell(int value) { this.value = value; }
    }

    static class Late {
        static { shared.value = 100; }
        static int step = 1;
    }

    static class Noisy {
        static { Probe.print("Noisy is initialised"); }
    }

    static final Cell shared = new Cell(1);
    int[] numbers;

    public static void main(String[] args) {
        int[][] arrays = {null, {}, {1}, {1, 2, 3, 4}};
        for (int[] to : arrays) {
            for (int[] from : arrays) {
                for (int count : new int[] {0, 1, 4, 5}) {
                    Probe.attempt("copy " + count, () -> addTo(to, from, count));
                    Probe.print(Arrays.toString(to));
                }
            }
            Probe.attempt("stride", () -> Probe.print("sum", stride(to)));
            Probe.attempt("masked", () -> Probe.print("element", to[-7 & to.length - 1]));
            Probe.attempt("remainder", () -> Probe.print("element", to[-7 % to.length]));
            Probe.attempt("inclusive", () -> {
                for (int i = 0; i <= to.length; i++) to[i]++;
            });
        }
        Optimised one = new Optimised(), other = new Optimised();
        one.numbers = new int[] {5, 6, 7, 8};
        Probe.print("apart", one.sumWhileReplacing(other));
        Probe.print("aliased", one.sumWhileReplacing(one));
        Probe.print("initialiser in a loop", initializeLate());
        Probe.attempt("store before a throw", () -> overwrite(shared, 0));
        Probe.print("seen", shared.value);
        Probe.print("local", local(300, null) + local(3, new int[1]));
        Probe.print("swapped", swap(5));
        Probe.print("boxes", boxes(1000));
        new Noisy();
        Cell chain = null;
        for (int i = 0; i < 50; i++) chain = link(chain, i);
        int sum = 0;
        for (; chain != null; chain = (Cell) ((Object[]) chain.held)[0]) sum += chain.value;
        Probe.print("chain", sum);
    }

    static void addTo(int[] to, int[] from, int count) {
        for (int i = 0; i < count; i++) {
            to[i]++;
            to[i] += from[i];
        }
    }

    /** The second step wraps. */
    static int stride(int[] array) {
        int sum = 0;
        for (int i = 1; i < array.length; i += Integer.MAX_VALUE) sum += array[i];
        return sum;
    }

    int sumWhileReplacing(Optimised target) {
        int[] shorter = {1, 1};
        int sum = 0;
        for (int i = 0; i < numbers.length; i++) {
            sum += numbers[i];
            target.numbers = shorter;
        }
        return sum;
    }

    static int initializeLate() {
        int sum = 0;
        for (int i = 0; i < 4; i++) {
            sum += shared.value;
            if (i == 2) sum += Late.step;
        }
        return sum;
    }

    static void overwrite(Cell cell, int divisor) {
        cell.value = 7;
        cell.value = 8 / divisor;
    }

    static int local(int start, int[] array) {
        Cell cell = new Cell(start);
        cell.small = (byte) start;
        try {
            synchronized (cell) {
                cell.value++;
                cell.value += array[0];
            }
        } catch (NullPointerException e) {
            cell.value *= 2;
        }
        return cell.value + cell.small;
    }

    static int swap(int rounds) {
        Cell a = new Cell(1), b = new Cell(2);
        for (int i = 0; i < rounds; i++) {
            Cell sum = new Cell(a.value + b.value);
            a = b;
            b = sum;
        }
        return a.value * 100 + b.value;
    }

    static long boxes(int count) {
        Long sum = 0L;
        for (int i = 0; i < count; i++) sum += i;
        return Integer.valueOf(count % 7) == Integer.valueOf(count % 7) ? sum : -1;
    }

    /** Only the stores before the collection can do without a barrier. */
    static Cell link(Cell rest, int value) {
        Cell cell = new Cell(value);
        cell.held = rest;
        Probe.collect();
        cell.held = new Object[] {cell.held};
        return cell;
    }
}
