import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Finds the dominators and loops of flow graphs, with home-made collections and many lambdas. */
public class Graphs {
    static final class Bag<T> {
        private Object[] items = new Object[2];
        private int size;

        void add(T item) {
            if (size == items.length) {
                items = Arrays.copyOf(items, size * 2);
            }
            items[size++] = item;
        }

        @SuppressWarnings("unchecked")
        T get(int index) {
            return (T) items[index];
        }

        void each(Consumer<T> action) {
            for (int index = 0; index < size; index++) {
                action.accept(get(index));
            }
        }

        boolean any(Predicate<T> test) {
            for (int index = 0; index < size; index++) {
                if (test.test(get(index))) {
                    return true;
                }
            }
            return false;
        }
    }

    static final class Block {
        final Bag<Block> successors = new Bag<>(), predecessors = new Bag<>();
        Block dominator, lastLoop;
        int rank = -1, depth;
        boolean isSeen;

        Block then(Block next) {
            successors.add(next);
            next.predecessors.add(this);
            return next;
        }

        boolean dominates(Block other) {
            while (other.rank < rank) {
                other = other.dominator;
            }
            return other == this;
        }
    }

    final Bag<Block> postorder = new Bag<>();
    final Random random = new Random(5);
    boolean hasChanged;

    Block build(Block start, int depth) {
        for (int left = depth == 0 ? 0 : 3; left > 0; left--) {
            Block head = start.then(new Block()), end = build(head.then(new Block()), depth - 1);
            start = end.then(new Block());
            if (random.nextBoolean()) {
                end.then(head);
            } else {
                head.then(start);
            }
        }
        return start;
    }

    void number(Block entry) {
        Bag<Block> path = new Bag<>();
        path.add(entry);
        entry.isSeen = true;
        while (path.size > 0) {
            Block top = path.get(path.size - 1);
            if (!top.successors.any(next -> enters(path, next))) {
                path.size--;
                top.rank = postorder.size;
                postorder.add(top);
            }
        }
    }

    static boolean enters(Bag<Block> path, Block block) {
        if (block.isSeen) {
            return false;
        }
        path.add(block);
        return block.isSeen = true;
    }

    static Block meet(Block left, Block right) {
        while (left != right) {
            if (left.rank < right.rank) {
                left = left.dominator;
            } else {
                right = right.dominator;
            }
        }
        return left;
    }

    void settle(Block block) {
        Block[] found = {null};
        block.predecessors.each(source -> {
            if (source.dominator != null) {
                found[0] = found[0] == null ? source : meet(found[0], source);
            }
        });
        hasChanged |= block.dominator != found[0];
        block.dominator = found[0];
    }

    void markLoop(Block header) {
        Bag<Block> members = new Bag<>();
        Consumer<Block> admit = block -> {
            if (block.lastLoop != header && block != header) {
                block.lastLoop = header;
                block.depth++;
                members.add(block);
            }
        };
        header.predecessors.each(latch -> {
            if (header.dominates(latch)) {
                admit.accept(latch);
            }
        });
        members.each(member -> member.predecessors.each(admit));
    }

    long analyse() {
        Block entry = new Block();
        build(entry, 6);
        number(entry);
        entry.dominator = entry;
        do {
            hasChanged = false;
            for (int rank = postorder.size - 2; rank >= 0; rank--) {
                settle(postorder.get(rank));
            }
        } while (hasChanged);
        postorder.each(this::markLoop);
        long[] sum = {0};
        postorder.each(block -> sum[0] = sum[0] * 31 + block.depth + block.dominator.rank);
        return sum[0];
    }

    public static void main(String[] args) {
        long checksum = 0;
        for (int round = 0; round < 15; round++) {
            checksum += new Graphs().analyse();
        }
        System.out.println(checksum);
    }
}
