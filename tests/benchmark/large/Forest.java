import java.util.SplittableRandom;

/**
 * Keeps 4 GiB of small trees alive while it replaces them at random, and makes three times as many that
 * die young. It prints the longest time in milliseconds for which a sleeping thread could not wake.
 */
public class Forest {
    static final int DEPTH = 4;
    static final int LEAF_BYTES = 112;
    /** A tree has 31 nodes of 24 bytes, and 16 arrays of 128. */
    static final int TREES = (int) ((4L << 30) / (31 * 24 + 16 * 128));
    static final int REPLACEMENTS = 2 * TREES;

    record Node(Node left, Node right, byte[] leaf) {
        static Node grow(int depth) {
            return depth == 0 ? new Node(null, null, new byte[LEAF_BYTES]) : new Node(grow(depth - 1), grow(depth - 1), null);
        }

        int weight() {
            return leaf != null ? leaf.length : left.weight() + right.weight();
        }
    }

    static volatile long longestPause;

    static void watch() {
        for (long last = System.nanoTime(); ; ) {
            java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
            long now = System.nanoTime();
            longestPause = Math.max(longestPause, now - last);
            last = now;
        }
    }

    public static void main(String[] args) {
        Thread watcher = new Thread(Forest::watch);
        watcher.setDaemon(true);
        watcher.start();
        Node[] forest = new Node[TREES];
        for (int i = 0; i < TREES; i++) forest[i] = Node.grow(DEPTH);
        SplittableRandom random = new SplittableRandom(1);
        long weight = 0;
        for (int i = 0; i < REPLACEMENTS; i++) {
            for (int young = 0; young < 3; young++) weight += Node.grow(DEPTH).weight();
            int index = random.nextInt(TREES);
            weight += forest[index].weight();
            forest[index] = Node.grow(DEPTH);
        }
        if (weight != 4L * REPLACEMENTS * (LEAF_BYTES << DEPTH)) throw new AssertionError();
        System.out.println(longestPause / 1e6);
    }
}
