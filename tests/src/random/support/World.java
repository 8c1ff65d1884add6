/** The memory that a random program starts each round with. library.rs lists these fields too. */
final class World {
    static byte b;
    static char c;
    static int i;
    static long l, trace;
    static float f;
    static double d;
    static volatile int volatileInt;
    static Node node, other;
    static byte[] bytes;
    static char[] chars;
    static short[] shorts;
    static int[] ints, moreInts;
    static long[] longs;
    static float[] floats;
    static double[] doubles;
    static Node[] nodes;
}
