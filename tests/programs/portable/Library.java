import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;

/** The JDK's own strings, collections, sorts and big numbers, as compiled code. */
public class Library {
    static long seed = 42;

    static int next(int bound) {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) (seed >>> 33) % bound;
    }

    static void strings() {
        String odd = "nul \0, lone \ud800, pair \ud83d\ude00, \u00e9";
        Probe.print(odd.length() + " " + odd.hashCode() + " " + odd.codePointCount(0, odd.length()));
        Probe.print(new StringBuilder("stressed").reverse().insert(0, -12L).replace(1, 2, "xyz").toString());
        Probe.print(" a,b,,c ".trim().replace(",", "--") + "banana".lastIndexOf("an") + "b".compareTo("abc"));
        Probe.print(Long.toString(Long.parseLong("-zik0zj", 36), 7) + ("same" == "sa" + "me"));
        Probe.attempt("parse", () -> Integer.parseInt("2147483648"));
    }

    static void collections() {
        Map<Long, Integer> colliding = new HashMap<>();
        TreeMap<String, Integer> sorted = new TreeMap<>();
        PriorityQueue<Integer> heap = new PriorityQueue<>();
        ArrayDeque<Integer> queue = new ArrayDeque<>();
        for (int i = 0; i < 400; i++) {
            colliding.merge((long) next(60) << 10, 1, Integer::sum);
            sorted.put("k" + next(90), i);
            sorted.remove("k" + next(90));
            heap.add(next(1000));
            if (i % 7 == 0) {
                queue.addFirst(heap.poll());
            }
        }
        Probe.print(new TreeMap<>(colliding) + " " + sorted.headMap("k5") + queue);
        Probe.attempt("modified", () -> sorted.keySet().forEach(sorted::remove));
    }

    static void sorts() {
        int[] ints = new int[3000];
        double[] doubles = new double[500];
        List<String> words = new ArrayList<>();
        Arrays.setAll(ints, i -> next(100000) - 50000);
        Arrays.setAll(doubles, i -> (next(9) - 4) / (double) (next(5) - 2));
        while (words.size() < 300) {
            words.add(Integer.toString(next(50000), 36));
        }
        Arrays.sort(ints);
        Arrays.sort(doubles);
        words.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.reverseOrder()));
        Probe.print(Arrays.hashCode(ints) + " " + Arrays.hashCode(doubles) + " " + words);
    }

    static void numbers() {
        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i <= 600; i++) {
            factorial = factorial.multiply(BigInteger.valueOf(i));
        }
        BigInteger prime = BigInteger.ONE.shiftLeft(521).subtract(BigInteger.ONE);
        Probe.print("quotient", factorial.pow(3).multiply(factorial).divide(prime.pow(30)));
        Probe.print("power", factorial.modPow(BigInteger.valueOf(65537), prime).modInverse(prime));
        Probe.print("decimal", BigDecimal.ONE.divide(BigDecimal.valueOf(7), 50, RoundingMode.UP).unscaledValue());
        Probe.print(Probe.bits(StrictMath.cbrt(10)) + " " + Probe.bits(StrictMath.exp(2.5)) + " " + Math.round(-2.5));
        Probe.attempt("exact", () -> Math.multiplyExact(1L << 32, 1L << 31));
    }

    public static void main(String[] args) {
        strings();
        collections();
        sorts();
        numbers();
    }
}
