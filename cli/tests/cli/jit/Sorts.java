import java.util.TreeMap;

/** Spends its time in the JDK's stored code, on two threads, until the file "stop" appears. */
public class Sorts {
    static long round() {
        TreeMap<Integer, String> map = new TreeMap<>();
        for (int key = 0; key < 2000; key++) map.merge(key * 7919 % 503, "x" + key, (old, next) -> next);
        return map.toString().hashCode();
    }

    static void work(long expected) {
        while (!new java.io.File("stop").exists()) {
            if (round() != expected) Runtime.getRuntime().halt(3);
        }
    }

    public static void main(String[] args) throws Exception {
        long expected = round();
        Thread other = new Thread(() -> work(expected));
        other.start();
        work(expected);
        other.join();
        System.out.println(round());
    }
}
