/** References stay good across safepoints: in loops, phis and handlers, and from old objects to new. */
public class MovingObjects {
    static class Node {
        static Node root;
        static volatile Node published;
        final int value;
        Node left;
        volatile Node right;

        Node(int value) {
            this.value = value;
        }

        Node(Node left, Node right) {
            this(left.value + right.value);
            this.left = left;
            this.right = right;
        }
    }

    static Node tree(int depth) {
        return depth == 0 ? new Node(1) : new Node(tree(depth - 1), tree(depth - 1));
    }

    static int count(Node node) {
        return node == null ? 0 : count(node.left) + node.value + count(node.right);
    }

    /** The only safepoint is the loop's suspend check, where the phis swap. */
    static int rotate(Node a, Node b, Node c, int rounds) {
        int trace = 0;
        while (rounds-- > 0) {
            Node first = a;
            a = b;
            b = c;
            c = first;
            trace = trace * 7 + a.value;
        }
        return trace + a.value * 100 + b.value * 10 + c.value;
    }

    static int previous(int rounds) {
        Node current = null, before = null, kept = new Node(50);
        for (int i = 0; i < rounds; i++) {
            before = current;
            current = new Node(i);
            if (i % 3 == 0) {
                Probe.collect();
            } else if (before != null && i % 3 == 1) {
                kept = before;
            }
        }
        return (before == null ? -1 : before.value) * 100 + kept.value;
    }

    static int oneSideCollects(Node a, Node b, int way) {
        Node chosen = a.value < way ? a : b;
        if ((way & 1) == 0) {
            Probe.collect();
        }
        return chosen.value * 10 + a.value + (chosen == b ? 100 : 0);
    }

    static int inHandler(int[] array, int way) {
        Node onlyForHandler = new Node(3), changing = new Node(4);
        for (int i = 0; ; i++) {
            try {
                int quotient = array[i] / way;
                changing = new Node(quotient);
                Probe.collect();
                changing = new Node(changing, (Node) (way == 2 ? "text" : (Object) changing));
            } catch (RuntimeException thrown) {
                Probe.collect();
                if (i >= 2) {
                    return onlyForHandler.value * 1000 + changing.value + thrown.getClass().getName().length();
                }
            }
        }
    }

    /** A load must be made again after a safepoint, or else be a root. */
    static int reloaded(Node node, Node[] nodes) {
        int first = node.left.value + nodes[0].value + Node.root.value;
        Object slowPaths = node instanceof Comparable ? "text" : (Object) Node[].class;
        return first + node.left.value + nodes[0].value + Node.root.value + (slowPaths == node ? 1 : 0);
    }

    /** Each store is the only one to its card between two collections. */
    static void barriers(Node old, Node[] array) {
        Probe.collect();
        old.left = new Node(1);
        Probe.collect();
        old.right = new Node(2);
        Probe.collect();
        Node.root = new Node(3);
        Probe.collect();
        Node.published = new Node(4);
        Probe.collect();
        array[0] = new Node(5);
        Probe.collect();
        array[700] = new Node(6);
        Probe.collect();
        array[array.length - 1] = new Node(7);
        Probe.collect();
    }

    public static void main(String[] args) {
        Probe.print("tree", count(tree(7)));
        Node old = new Node(0);
        Node[] array = new Node[1000];
        for (int way = 0; way < 10; way++) {
            Probe.print("rotate", rotate(new Node(1), new Node(2), new Node(3), way));
            Probe.print("previous", previous(way));
            Probe.print("one side", oneSideCollects(new Node(4), new Node(5), way));
            Probe.print("handler", inHandler(way == 3 ? null : new int[] {10, 20, 30}, way));
            barriers(old, array);
            Probe.print("barriers", count(old) + Node.published.value + array[700].value + array[999].value);
            Probe.print("reloaded", reloaded(old, array));
        }
    }
}
