/** Every lock is released on every way out, while its object moves. */
public class Monitors {
    static void show(String where, Object lock) {
        Probe.print(where + " " + Thread.holdsLock(lock));
    }

    synchronized int recurse(int depth, int divisor) {
        int result = depth == 0 ? 10 / divisor : recurse(depth - 1, divisor);
        show("depth " + depth, this);
        return result + 1;
    }

    static synchronized long onClass(int[] array) {
        show("class", Monitors.class);
        return array[0];
    }

    static int nested(Object outer, Object inner, int way) {
        for (int round = 0; round < 2; round++) {
            synchronized (outer) {
                try {
                    synchronized (inner) {
                        Probe.collect();
                        if (way == 0) return round;
                        if (way == 1) break;
                        if (way == 2) continue;
                        if (way == 3) throw new IllegalStateException();
                        if (way == 4) return 1 / round;
                    }
                } catch (IllegalStateException thrown) {
                    show("caught, outer", outer);
                    show("caught, inner", inner);
                }
            }
        }
        return -1;
    }

    public static void main(String[] args) {
        Monitors object = new Monitors();
        Object other = new int[0];
        for (int way = 0; way < 6; way++) {
            int chosen = way;
            for (Object inner : new Object[] {other, object, null}) {
                Probe.attempt("way " + way, () -> Probe.print("gives", nested(object, inner, chosen)));
                show("outer", object);
                show("inner", other);
            }
        }
        for (int divisor : new int[] {0, 1}) {
            Probe.attempt("recursion", () -> object.recurse(3, divisor));
            show("afterwards", object);
            Probe.attempt("static", () -> onClass(divisor == 0 ? null : new int[1]));
            show("afterwards", Monitors.class);
        }
    }
}
