import java.util.Random;

/** Objects of three lifetimes: temporary values, trees that last a while, and a lasting table. */
public class Allocation {
    record Point(long x, long y) {
        Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }

        Point half() {
            return new Point(x / 2, y / 2);
        }
    }

    /** A search tree that is copied along the path of each insertion. */
    record Tree(Tree left, int key, Tree right) {
        static Tree with(Tree tree, int key) {
            if (tree == null) {
                return new Tree(null, key, null);
            }
            return key < tree.key
                    ? new Tree(with(tree.left, key), tree.key, tree.right)
                    : new Tree(tree.left, tree.key, with(tree.right, key));
        }

        static Tree complete(int depth) {
            return depth == 0 ? null : new Tree(complete(depth - 1), depth, complete(depth - 1));
        }

        static int height(Tree tree) {
            return tree == null ? 0 : 1 + Math.max(height(tree.left), height(tree.right));
        }
    }

    record Session(Point place, byte[] buffer) {}

    public static void main(String[] args) {
        Random random = new Random(5);
        Session[] sessions = new Session[100_000];
        Point[] corners = {new Point(0, 0), new Point(1 << 20, 0), new Point(0, 1 << 20)};
        Point place = corners[0];
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 150); round < rounds; round++) {
            Tree tree = null;
            for (int i = 0; i < 10_000; i++) {
                tree = Tree.with(tree, random.nextInt());
            }
            for (int i = 0; i < 200_000; i++) {
                place = place.plus(corners[(i ^ i >> 3) % 3]).half();
            }
            for (int i = 0; i < 10_000; i++) {
                sessions[random.nextInt(sessions.length)] = new Session(place, new byte[random.nextInt(200)]);
            }
            checksum = checksum * 31 + Tree.height(tree) + Tree.height(Tree.complete(18)) + place.x();
        }
        for (Session session : sessions) {
            checksum += session == null ? 0 : session.buffer().length + session.place().y();
        }
        System.out.println(checksum);
    }
}
