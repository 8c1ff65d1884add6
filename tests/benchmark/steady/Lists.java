/** Recursion over immutable lists and a persistent search tree. */
public class Lists {
    static final class Cons {
        final int head;
        final Cons tail;

        Cons(int head, Cons tail) {
            this.head = head;
            this.tail = tail;
        }
    }

    static final class Tree {
        final Tree left, right;
        final int key;

        Tree(Tree left, int key, Tree right) {
            this.left = left;
            this.key = key;
            this.right = right;
        }
    }

    static boolean isSafe(int column, Cons queens) {
        for (int distance = 1; queens != null; queens = queens.tail, distance++) {
            if (queens.head == column || Math.abs(queens.head - column) == distance) {
                return false;
            }
        }
        return true;
    }

    static int placings(int size, int left, Cons queens) {
        int count = left == 0 ? 1 : 0;
        for (int column = 0; left > 0 && column < size; column++) {
            count += isSafe(column, queens) ? placings(size, left - 1, new Cons(column, queens)) : 0;
        }
        return count;
    }

    static Tree insert(Tree tree, int key) {
        if (tree == null) {
            return new Tree(null, key, null);
        }
        return key < tree.key
                ? new Tree(insert(tree.left, key), tree.key, tree.right)
                : new Tree(tree.left, tree.key, insert(tree.right, key));
    }

    static Cons flatten(Tree tree, Cons rest) {
        return tree == null ? rest : flatten(tree.left, new Cons(tree.key, flatten(tree.right, rest)));
    }

    static long digest(Cons list) {
        return list == null ? 0 : digest(list.tail) * 31 + list.head;
    }

    public static void main(String[] args) {
        long checksum = placings(9, 9, null);
        for (int round = 0; round < 100; round++) {
            Tree tree = null;
            for (int count = 0; count < 1000; count++) {
                tree = insert(tree, (count + round) * 0x9e3779b9);
            }
            checksum += digest(flatten(tree, null));
        }
        System.out.println(checksum);
    }
}
