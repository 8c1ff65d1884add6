// args: -Xmx16m
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A full heap throws, gives up its soft references first, and works again once there is room. */
public class Exhaustion {
    static Object[] chain;

    static void fill(int size) {
        try {
            while (true) chain = new Object[] {chain, new byte[size]};
        } catch (OutOfMemoryError e) {
            chain = null;
            System.out.println(size + ": " + e);
        }
    }

    public static void main(String[] args) {
        System.out.println(Runtime.getRuntime().maxMemory() <= 16 << 20);
        SoftReference<byte[]> soft = new SoftReference<>(new byte[100]);
        for (int size : new int[] {3_000_000, 50_000, 1000, 20_000_000}) fill(size);
        System.out.println(soft.get());

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) cache.add(new SoftReference<>(new byte[200_000]));
        System.out.println(cache.size());

        // The limit on direct memory is the heap's, so only cleaners let this go on.
        for (int i = 0; i < 40; i++) ByteBuffer.allocateDirect(1 << 20);

        // Errors that are kept do not stop later ones.
        Object[] errors = new Object[20];
        for (int i = 0; i < errors.length; i++) {
            try {
                errors[i] = new long[4_000_000];
            } catch (OutOfMemoryError e) {
                errors[i] = e;
            }
        }
        System.out.println(errors[0] + " " + errors[19]);
    }
}
