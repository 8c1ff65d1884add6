/** The superclass of every random program's classes. library.rs lists these fields too. */
abstract class Node {
    byte b;
    char c;
    short s;
    int i, j;
    long l;
    float f;
    double d;
    volatile short volatileShort;
    volatile double volatileDouble;
    int[] ints;
    Node next;

    /** The program. It is called once a round, and {@code late} is 1 in the last few. */
    public abstract long run(int late, int i, int j, long l, float f, double d);
}
