import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Parses a document a character at a time, into a tree of small objects. */
public class Json {
    interface Value {
        long weight();
    }

    record Text(String text) implements Value {
        public long weight() {
            return text.length();
        }
    }

    record Number(long number) implements Value {
        public long weight() {
            return number;
        }
    }

    record Items(List<Value> items) implements Value {
        public long weight() {
            long sum = 0;
            for (Value item : items) {
                sum = sum * 3 + item.weight();
            }
            return sum;
        }
    }

    record Members(Map<String, Value> members) implements Value {
        public long weight() {
            long sum = 0;
            for (Map.Entry<String, Value> member : members.entrySet()) {
                sum += member.getKey().length() * member.getValue().weight();
            }
            return sum;
        }
    }

    static final String DOCUMENT = write(new Random(3), 6, new StringBuilder()).toString();

    final String source;
    int next;
    String current;

    Json(String source) {
        this.source = source;
        advance();
    }

    void advance() {
        current = next < source.length() ? source.substring(next, ++next) : null;
    }

    boolean takes(String wanted) {
        if (!wanted.equals(current)) {
            return false;
        }
        advance();
        return true;
    }

    void expect(String wanted) {
        if (!takes(wanted)) {
            throw new IllegalArgumentException(wanted + " is missing at " + next);
        }
    }

    Value value() {
        while (takes(" ")) {}
        if (takes("[")) {
            List<Value> items = new ArrayList<>();
            do {
                items.add(value());
            } while (takes(","));
            expect("]");
            return new Items(items);
        }
        if (takes("{")) {
            Map<String, Value> members = new LinkedHashMap<>();
            do {
                String name = text();
                expect(":");
                members.put(name, value());
            } while (takes(","));
            expect("}");
            return new Members(members);
        }
        return "\"".equals(current) ? new Text(text()) : number();
    }

    String text() {
        expect("\"");
        int start = next - 1;
        while (!takes("\"")) {
            advance();
        }
        return source.substring(start, next - 2);
    }

    Value number() {
        StringBuilder digits = new StringBuilder();
        for (; Character.isDigit(current.charAt(0)); advance()) {
            digits.append(current);
        }
        return new Number(Long.parseLong(digits.toString()));
    }

    static StringBuilder write(Random random, int depth, StringBuilder out) {
        if (depth == 0) {
            return random.nextBoolean() ? out.append(random.nextInt(100_000)) : out.append("\"a short text\"");
        }
        boolean isList = random.nextBoolean();
        out.append(isList ? '[' : '{');
        for (int left = 2 + random.nextInt(4); left > 0; left--) {
            write(random, depth - 1, out.append(isList ? " " : "\"key" + left + "\": ")).append(left > 1 ? "," : "");
        }
        return out.append(isList ? ']' : '}');
    }

    public static void main(String[] args) {
        long checksum = 0;
        for (int round = 0; round < 20; round++) {
            checksum += new Json(DOCUMENT).value().weight();
        }
        System.out.println(checksum);
    }
}
