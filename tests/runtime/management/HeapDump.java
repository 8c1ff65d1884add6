// jvm-only
// ways: compiled stress mixed-stress
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;

/** Reads its own heap back from an HPROF file. */
public class HeapDump {
    static class Base {
        long inherited = 0x1122334455667788L;
    }

    static class Node extends Base {
        byte small = -3;
        double real = 1.5;
        Object[] others;
        int[] numbers;
    }

    record Type(String name, long parent, Map<String, Long> statics, Map<String, Integer> fields) {}

    static final int REFERENCE = 2, LARGE = 300_000;
    static Node root = new Node();

    static ByteBuffer in;
    static int idSize;
    static final Map<Long, String> TEXTS = new HashMap<>(), CLASS_NAMES = new HashMap<>();
    static final Map<Long, Type> TYPES = new HashMap<>();
    /** Where each object's class, or an array's length, is in the file. */
    static final Map<Long, Integer> PLACES = new HashMap<>();
    static final List<Long> ROOTS = new ArrayList<>();
    static final Set<String> METHODS = new HashSet<>();

    static int size(int type) {
        return type == REFERENCE ? idSize : 1 << type % 4;
    }

    static long value(int type) {
        return switch (size(type)) {
            case 1 -> in.get();
            case 2 -> in.getShort();
            case 4 -> in.getInt();
            default -> in.getLong();
        };
    }

    static long id() {
        return value(REFERENCE);
    }

    static void skip(int bytes) {
        in.position(in.position() + bytes);
    }

    static void readClass() {
        long id = id();
        skip(4);
        Type type = new Type(CLASS_NAMES.get(id), id(), new HashMap<>(), new LinkedHashMap<>());
        skip(5 * idSize + 6);
        for (int count = in.getShort(); count > 0; count--) {
            type.statics.put(TEXTS.get(id()), value(in.get()));
        }
        for (int count = in.getShort(); count > 0; count--) {
            type.fields.put(TEXTS.get(id()), (int) in.get());
        }
        TYPES.put(id, type);
    }

    static void readItem(int tag) {
        if (tag == 0x20) {
            readClass();
            return;
        }
        long id = id();
        if (tag > 0x20) {
            skip(4);
            PLACES.put(id, in.position());
        } else {
            ROOTS.add(id);
        }
        switch (tag) {
            case -1, 5, 7 -> {}
            case 1 -> id();
            case 2, 3, 8 -> skip(8);
            case 0x21 -> {
                id();
                skip(in.getInt());
            }
            case 0x22 -> skip((in.getInt() + 1) * idSize);
            case 0x23 -> skip(in.getInt() * size(in.get()));
            default -> throw new AssertionError(tag);
        }
    }

    static int readRecord() {
        int tag = in.get();
        skip(4);
        int end = in.getInt() + in.position();
        switch (tag) {
            case 1 -> TEXTS.put(id(), new String(in.array(), in.position(), end - in.position()));
            case 2 -> {
                skip(4);
                long id = id();
                skip(4);
                CLASS_NAMES.put(id, TEXTS.get(id()));
            }
            case 4 -> {
                id();
                METHODS.add(TEXTS.get(id()));
            }
            case 0x1c -> {
                while (in.position() != end) {
                    readItem(in.get());
                }
            }
        }
        in.position(end);
        return tag;
    }

    static Map<String, Long> instance(long id) {
        in.position(PLACES.get(id));
        Type own = TYPES.get(id());
        skip(4);
        Map<String, Long> values = new TreeMap<>();
        for (Type type = own; type != null; type = TYPES.get(type.parent)) {
            type.fields.forEach((name, kind) -> values.put(name, value(kind)));
        }
        return values;
    }

    static void say(Object... facts) {
        System.out.println(Arrays.toString(facts));
    }

    public static void main(String[] args) throws IOException {
        root.others = new Object[] {root, null, Node.class};
        root.numbers = new int[LARGE];
        root.numbers[LARGE - 1] = 42;
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        bean.dumpHeap("all.hprof", false);
        bean.dumpHeap("live.hprof", true);
        try {
            bean.dumpHeap("live.hprof", true);
        } catch (IOException e) {
            say(e.getMessage().contains("File exists"), Files.size(Path.of("all.hprof")) > 4 * LARGE);
        }

        in = ByteBuffer.wrap(Files.readAllBytes(Path.of("live.hprof")));
        say(new String(in.array(), 0, 18));
        idSize = in.getInt(19);
        in.position(31);
        while (readRecord() != 0x2c) {}
        say(in.remaining(), METHODS.contains("main"), ROOTS.stream().allMatch(it -> it == 0 || PLACES.containsKey(it) || TYPES.containsKey(it)));

        long id = TYPES.values().stream().filter(it -> it.name.equals("HeapDump")).findAny().get().statics.get("root");
        Map<String, Long> node = instance(id);
        say(node.keySet(), Long.toHexString(node.get("inherited")), node.get("small"), Double.longBitsToDouble(node.get("real")));
        in.position(PLACES.get(node.get("others")));
        say(in.getInt(), TYPES.get(id()).name, id() == id, id(), TYPES.get(id()).name);
        in.position(PLACES.get(node.get("numbers")));
        say(in.getInt(), in.get(), in.getInt(in.position() + 4 * (LARGE - 1)));
    }
}
