// Each way to touch a mapped file beyond its end throws, and works again once the file has grown.
// `java` 17 crashes on the atomic ones.
// jvm-only
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.LinkedHashMap;
import java.util.Map;
import sun.misc.Unsafe;

public class TruncatedMapping {
    static final int SIZE = 1 << 17, AT = 1 << 16;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, LITTLE_ENDIAN);
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);
    static final int[] TABLE = new int[256];
    static long sink;

    static class Late {
        static final Object VALUE = String.valueOf(sink);
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        try (RandomAccessFile file = new RandomAccessFile("data", "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            long address = AT + unsafe.getLong(buffer, unsafe.objectFieldOffset(Buffer.class.getDeclaredField("address")));
            ByteBuffer part = buffer.slice(AT, 64), same = buffer.slice(AT, 64);
            Map<String, Runnable> accesses = new LinkedHashMap<>();
            accesses.put("byte as index", () -> sink += TABLE[buffer.get(AT) & 0xff]);
            accesses.put("int as index", () -> sink += TABLE[unsafe.getInt(address) >>> 24]);
            accesses.put("get", () -> sink += buffer.getShort(AT) + buffer.getLong(AT) + (long) buffer.getDouble(AT));
            accesses.put("put", () -> buffer.put(AT, (byte) 1).putChar(AT, 'a').putLong(AT, sink).putFloat(AT, 1));
            accesses.put("volatile", () -> unsafe.putLongVolatile(null, address, unsafe.getIntVolatile(null, address)));
            accesses.put("compare and set", () -> INTS.compareAndSet(buffer, AT, 1, 2));
            accesses.put("add", () -> sink += (long) LONGS.getAndAdd(buffer, AT, 3L));
            accesses.put("or", () -> sink += (int) INTS.getAndBitwiseOr(buffer, AT, 4));
            accesses.put("exchange", () -> sink += unsafe.getAndSetInt(null, address, 5));
            accesses.put("copy from", () -> buffer.get(AT, new byte[64]));
            accesses.put("copy to", () -> buffer.put(AT, new byte[64]));
            accesses.put("swap", () -> part.asIntBuffer().put(new int[16]));
            accesses.put("fill", () -> unsafe.setMemory(address, 64, (byte) 0));
            accesses.put("mismatch", () -> sink += part.mismatch(same));
            for (int round = 0; round < 700; round++) accesses.values().forEach(Runnable::run);

            file.setLength(0);
            accesses.put("loop", () -> {
                while (unsafe.getIntVolatile(null, address) == 0) sink++;
            });
            accesses.put("before an initialiser", () -> {
                sink = unsafe.getByte(address);
                Late.VALUE.hashCode();
            });
            accesses.forEach((name, access) -> System.out.println(name + ": " + outcome(access) + " " + outcome(access)));

            file.setLength(SIZE);
            System.out.println(buffer.putInt(AT, 7).getInt(AT) + " " + (Late.VALUE != null));
        }
    }

    static String outcome(Runnable access) {
        try {
            access.run();
            // The error may come at a later call.
            Thread.yield();
            return "nothing";
        } catch (InternalError error) {
            return "InternalError";
        }
    }
}
