// jvm-only
// args: -Xmx12g
// ways: compiled interpreted eager
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** An array may take more than 4 GiB. Few of its pages are touched, and it is never moved. */
public class HugeArray {
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);
    /** An offset of 32 bits would take this element for the first. */
    static final int FAR = 1 << 29;

    static void swap(long[] words, int index) {
        words[index + 1] = (long) ELEMENT.getAndSet(words, index, 7L + index);
    }

    public static void main(String[] args) {
        swap(new long[2], 0);
        long[] words = new long[FAR + 100];
        words[FAR] = 1;
        swap(words, FAR);
        System.arraycopy(words, FAR, words, FAR + 2, 2);
        Arrays.fill(words, FAR + 4, FAR + 6, 9);
        for (int index = FAR; index < words.length; index++) words[index] += 10;
        for (int first : new int[] {0, FAR}) {
            System.out.println(Arrays.toString(Arrays.copyOfRange(words, first, first + 7)));
        }
    }
}
