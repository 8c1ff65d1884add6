// An interned string lives only as long as something refers to it, and is the one string until then.
// args: -Xmx16m
// jvm-only
import java.lang.ref.WeakReference;

public class Interning {
    static final String PADDING = "-".repeat(1 << 15);

    static String text(int number) {
        return (number % 2 == 0 ? "plain" : "\u20acuro").concat(Integer.toString(number));
    }

    public static void main(String[] args) {
        String[] kept = new String[1000];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = text(i).intern();
            // Together these are three times the heap.
            PADDING.concat(kept[i]).intern();
        }
        WeakReference<String> dropped = new WeakReference<>(text(-1).intern());
        WeakReference<String> literal = new WeakReference<>(literal());
        System.gc();

        int same = 0;
        for (int i = 0; i < kept.length; i++) same += text(i).intern() == kept[i] ? 1 : 0;
        System.out.println(same + " are the same");
        System.out.println("as constants: " + (kept[2] == "plain2") + " " + (kept[3] == "\u20acuro3"));
        System.out.println("dropped: " + dropped.get());
        System.out.println("literal: " + (literal.get() == literal()));
    }

    static String literal() {
        return "only named here";
    }
}
