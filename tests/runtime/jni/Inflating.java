// ways: compiled stress interpreted
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.*;

/** Each way into an Inflater and a CRC32, and what they say of a stream that is cut or damaged. */
public class Inflating {
    static final byte[] WORDS = "oats and barley, ".getBytes(), TEXT = "oats and barley, ".repeat(300).getBytes();

    static byte[] deflate(boolean isRaw, byte[] dictionary) {
        Deflater deflater = new Deflater(6, isRaw);
        if (dictionary != null) deflater.setDictionary(dictionary);
        deflater.setInput(TEXT);
        deflater.finish();
        byte[] packed = new byte[TEXT.length];
        return Arrays.copyOf(packed, deflater.deflate(packed));
    }

    static ByteBuffer buffer(boolean isDirect, int size) {
        return isDirect ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
    }

    static ByteBuffer buffer(boolean isDirect, byte[] content) {
        return buffer(isDirect, content.length + 3).position(3).put(content).position(3);
    }

    static void inflate(Inflater inflater, ByteBuffer input, ByteBuffer output) {
        inflater.setInput(input);
        try {
            while (!inflater.finished() && !inflater.needsInput() && !inflater.needsDictionary()) {
                inflater.inflate(output.limit(Math.min(output.position() + 1000, output.capacity())));
            }
        } catch (DataFormatException failure) {
            System.out.print(failure.getMessage() + ": ");
        }
        CRC32 sum = new CRC32();
        sum.update(output.flip());
        System.out.println(inflater.finished() + " " + inflater.needsDictionary() + " " + inflater.getTotalIn() + " "
            + inflater.getTotalOut() + " " + inflater.getAdler() + " " + sum.getValue());
    }

    public static void main(String[] args) throws Exception {
        for (int way = 0; way < 8; way++) {
            boolean isRaw = way >= 4, readsDirect = (way & 1) != 0, writesDirect = (way & 2) != 0;
            byte[] packed = deflate(isRaw, null), badStart = packed.clone(), badEnd = packed.clone();
            badStart[0] = 7;
            badEnd[packed.length - 1] ^= 0x40;
            Inflater inflater = new Inflater(isRaw);
            byte[][] inputs = {packed, {}, Arrays.copyOf(packed, 12), badStart, badEnd, Arrays.copyOf(packed, 200)};
            for (byte[] input : inputs) {
                inflate(inflater, buffer(readsDirect, input), buffer(writesDirect, 2 * TEXT.length));
                inflater.reset();
            }
            ByteBuffer input = buffer(readsDirect, deflate(isRaw, WORDS));
            if (!isRaw) {
                inflate(inflater, input, buffer(writesDirect, TEXT.length));
                try {
                    inflater.setDictionary(TEXT, 1, 5);
                } catch (IllegalArgumentException failure) {
                    System.out.println(failure);
                }
            }
            inflater.setDictionary(buffer(readsDirect, WORDS));
            inflate(inflater, input, buffer(writesDirect, 2 * TEXT.length));
            System.out.println(inflater.inflate(buffer(writesDirect, 0)));
            inflater.end();
        }
    }
}
