import java.util.List;
import kotlin.collections.CollectionsKt;
import kotlin.ranges.IntRange;
import kotlin.sequences.SequencesKt;
import kotlin.text.Regex;
import kotlin.text.StringsKt;
import scala.collection.immutable.Range;
import scala.collection.immutable.TreeSet;
import scala.collection.immutable.Vector;
import scala.math.BigInt;
import scala.math.Ordering;
import scala.runtime.AbstractFunction1;

/** Calls into what the compilers of Kotlin and Scala have made. */
public class Languages {
    static void kotlin() {
        List<Integer> squares = CollectionsKt.map(new IntRange(1, 40), number -> number * number);
        System.out.println(CollectionsKt.groupBy(squares, square -> square % 10));
        // On a sequence this is a coroutine, which suspends inside its loops.
        System.out.println(SequencesKt.toList(
                SequencesKt.windowed(CollectionsKt.asSequence(squares), 3, 7, true)));
        System.out.println(SequencesKt.toList(SequencesKt.zipWithNext(
                SequencesKt.take(SequencesKt.generateSequence(1L, number -> number * 3 + 1), 9))));
        System.out.println(new Regex("\\d+").replace("a1b22c333", match -> "<" + match.getRange() + ">"));
        System.out.println(StringsKt.trimIndent("\n    one\n      two\n    "));
    }

    static void scala() {
        Vector<Object> numbers = new Range(1, 2000, 7).toVector();
        System.out.println(numbers.drop(250).dropRight(7).toString());
        System.out.println(numbers.take(20).toList().groupBy(new AbstractFunction1<Object, Object>() {
            @Override
            public Object apply(Object number) {
                return (Integer) number % 6;
            }
        }));
        TreeSet<String> words = new TreeSet<>(Ordering.String$.MODULE$);
        for (String word : "the quick brown fox jumps over the lazy dog".split(" ")) {
            words = words.insert(words.contains(word) ? word + "!" : word);
        }
        System.out.println(words.mkString("/") + " " + words.hashCode());
        System.out.println(BigInt.apply(3).pow(200).$percent(BigInt.apply(1_000_003)));
    }

    public static void main(String[] args) {
        kotlin();
        scala();
    }
}
