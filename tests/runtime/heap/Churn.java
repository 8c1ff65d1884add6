// args: -Xmx31g -XX:ParallelGCThreads=3
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Structures stay whole while garbage is made around them, and old objects get young ones. */
public class Churn {
    static final class Node {
        final Node left, right;
        final long value;

        Node(int depth, long value) {
            left = depth == 0 ? null : new Node(depth - 1, 2 * value);
            right = depth == 0 ? null : new Node(depth - 1, 2 * value + 1);
            this.value = value;
        }

        long sum() {
            return value + (left == null ? 0 : left.sum() + right.sum());
        }
    }

    static class Link {
        byte tag;
        Link next;
    }

    static class WideLink extends Link {
        double weight;
        Object payload;
    }

    static Object latest;

    public static void main(String[] args) {
        Node lasting = new Node(10, 1);
        int identity = System.identityHashCode(lasting);
        Object[] table = new Object[3000];
        System.gc();

        Random random = new Random(7);
        Map<Integer, List<String>> map = new HashMap<>();
        long total = 0;
        for (int round = 0; round < 3000; round++) {
            total += new Node(3, round).sum();
            table[random.nextInt(table.length)] = new long[] {round, total};
            latest = new byte[random.nextInt(round % 50 == 0 ? 300_000 : 40)];
            map.computeIfAbsent(random.nextInt(200), key -> new ArrayList<>()).add("r" + round);
            map.remove(random.nextInt(800));
        }
        for (Object entry : table) {
            total = total * 31 + (entry == null ? 0 : ((long[]) entry)[0] ^ ((long[]) entry)[1]);
        }
        System.out.println(total + " " + map.hashCode() + " " + ((byte[]) latest).length);

        // A collector that recursed would overflow on this.
        Link head = null;
        for (int i = 0; i < 50_000; i++) {
            Link link = i % 100 == 0 ? new WideLink() : new Link();
            if (link instanceof WideLink) ((WideLink) link).payload = "p" + i;
            link.tag = (byte) i;
            link.next = head;
            head = link;
        }
        synchronized (lasting) {
            System.gc();
            System.out.println(Thread.holdsLock(lasting));
        }
        for (; head != null; head = head.next) {
            total += head instanceof WideLink ? ((WideLink) head).payload.hashCode() : head.tag;
        }
        System.out.println(total + " " + lasting.sum());
        System.out.println(identity == System.identityHashCode(lasting));
    }
}
