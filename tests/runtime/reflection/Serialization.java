import java.io.*;
import java.util.*;

/** Object streams, whose default version numbers are a digest of what reflection says. */
public class Serialization {
    static class Plain { int kept = 1; Plain() { System.out.println("constructed"); } }
    enum Level { LOW, HIGH }

    static class Node extends Plain implements Serializable {
        static final List<String> SHARED = new ArrayList<>();
        final String name;
        transient int derived;
        Node next;
        Level level = Level.HIGH;
        double[][] grid = {{1.5}, {}};
        Map<String, Object> map = new TreeMap<>();

        Node(String name) { this.name = name; kept = 2; }
        public synchronized void touch() {}

        private void readObject(ObjectInputStream in) throws Exception {
            in.defaultReadObject();
            derived = name.length();
        }
    }

    static class WithoutInitializer extends Node { WithoutInitializer() { super(""); } }

    public static void main(String[] args) throws Exception {
        for (Class<?> c : new Class<?>[] {Node.class, WithoutInitializer.class, int[].class, Node[].class}) {
            System.out.println(ObjectStreamClass.lookup(c));
        }
        Node node = new Node("cycle");
        node.next = node;
        node.map.put("type", Node.class);
        node.map.put("numbers", Arrays.asList(1, 2L, 'c'));
        Exception error = new IOException("sent");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(node);
            out.flush();
            System.out.println(Arrays.hashCode(bytes.toByteArray()));
            out.writeObject(error);
        }
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        Node copy = (Node) in.readObject();
        System.out.println(copy.name + " " + copy.kept + " " + copy.derived + " " + (copy.next == copy) + " " + copy.level
            + " " + Arrays.deepToString(copy.grid) + " " + copy.map);
        ((Exception) in.readObject()).printStackTrace(System.out);
    }
}
