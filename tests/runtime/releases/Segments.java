// jvm-only
// releases: 21 25
// args on 21: --enable-preview
import java.lang.foreign.*;

/** The memory of the foreign function API. */
public class Segments {
    public static void main(String[] args) throws Exception {
        for (Arena arena : new Arena[] {Arena.ofConfined(), Arena.ofShared()}) {
            MemorySegment segment = arena.allocate(64, 8);
            for (int i = 0; i < 8; i++) segment.setAtIndex(ValueLayout.JAVA_LONG, i, -i);
            System.out.println(segment.get(ValueLayout.JAVA_INT, 16) + " " + segment.asByteBuffer().get(8)
                + " " + segment.mismatch(MemorySegment.ofArray(new long[8])));
            arena.close();
            try {
                segment.get(ValueLayout.JAVA_BYTE, 0);
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
