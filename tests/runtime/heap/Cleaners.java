// jvm-only
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** Cleaners run for what is unreachable, direct buffers included. */
public class Cleaners {
    public static void main(String[] args) throws Exception {
        Cleaner cleaner = Cleaner.create();
        CountDownLatch cleaned = new CountDownLatch(50);
        CountDownLatch early = new CountDownLatch(1);
        Object fenced = new Object();
        cleaner.register(fenced, early::countDown);
        PhantomReference<Object> phantom = new PhantomReference<>(fenced, null);
        for (int i = 0; i < 50; i++) cleaner.register(new Object(), cleaned::countDown);
        System.gc();
        cleaned.await();
        System.out.println(early.getCount() + " " + phantom.refersTo(null));
        Reference.reachabilityFence(fenced);

        long sum = 0;
        for (int i = 0; i < 50; i++) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(100_000);
            sum += buffer.getLong(99_001) + buffer.putInt(3, i).getInt(3);
            if (i % 20 == 0) System.gc();
        }
        System.out.println(sum);

        for (ByteOrder order : new ByteOrder[] {ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN}) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(32).order(order);
            buffer.asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, -8});
            short[] shorts = new short[16];
            buffer.asShortBuffer().get(shorts);
            long[] longs = new long[4];
            buffer.asLongBuffer().get(longs);
            System.out.println(Arrays.toString(shorts) + Arrays.toString(longs));
        }
    }
}
