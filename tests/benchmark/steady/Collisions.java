import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds the drones that come too close, with immutable vectors and a sorted map of cells. */
public class Collisions {
    record Vector(double x, double y, double z) {
        Vector plus(Vector other) {
            return new Vector(x + other.x, y + other.y, z + other.z);
        }

        Vector minus(Vector other) {
            return plus(other.times(-1));
        }

        Vector times(double factor) {
            return new Vector(x * factor, y * factor, z * factor);
        }

        double dot(Vector other) {
            return x * other.x + y * other.y + z * other.z;
        }
    }

    record Cell(int column, int row) implements Comparable<Cell> {
        static Cell of(Vector place) {
            return new Cell((int) Math.floor(place.x / 8), (int) Math.floor(place.y / 8));
        }

        public int compareTo(Cell other) {
            return column != other.column ? Integer.compare(column, other.column) : Integer.compare(row, other.row);
        }
    }

    record Motion(Vector from, Vector to) {
        Vector step() {
            return to.minus(from);
        }

        boolean comesNear(Motion other) {
            Vector gap = from.minus(other.from), closing = step().minus(other.step());
            double speed = closing.dot(closing);
            double when = speed == 0 ? 0 : Math.max(0, Math.min(1, -gap.dot(closing) / speed));
            Vector least = gap.plus(closing.times(when));
            return least.dot(least) < 1;
        }
    }

    static Vector place(int drone, int time) {
        int phase = (drone * 37 + time * (1 + drone % 5)) % 400;
        return new Vector(Math.abs(phase - 200) * 0.6, drone * 7 % 120 + time % 9 * 0.3, drone % 3);
    }

    static int count(int time) {
        Map<Cell, List<Motion>> cells = new TreeMap<>();
        for (int drone = 0; drone < 1000; drone++) {
            Motion motion = new Motion(place(drone, time), place(drone, time + 1));
            Cell first = Cell.of(motion.from), last = Cell.of(motion.to);
            cells.computeIfAbsent(first, cell -> new ArrayList<>()).add(motion);
            if (!first.equals(last)) {
                cells.computeIfAbsent(last, cell -> new ArrayList<>()).add(motion);
            }
        }
        int count = 0;
        for (List<Motion> motions : cells.values()) {
            for (int index = 0; index < motions.size(); index++) {
                for (Motion other : motions.subList(0, index)) {
                    count += other.comesNear(motions.get(index)) ? 1 : 0;
                }
            }
        }
        return count;
    }

    public static void main(String[] args) {
        long checksum = 0;
        for (int time = 0; time < 100; time++) {
            checksum = checksum * 31 + count(time);
        }
        System.out.println(checksum);
    }
}
