// The peephole pass fetches the last arguments, and writes the slow paths that Cranelift sees as traps.
// test: disassemble --target x86_64 --only T.pass --only T.element --only T.text --only T.racy
abstract class T {
    abstract void take(int count, double weight, Object first, long last);

    void pass(Object object, int count) {
        take(count + 1, 0.5, null, 1L << 40);
        take(0, 0.5, object, 3);
    }

    static int element(int[] array, int index) { return array[index] + array[7]; }

    static String text() { return "text"; }

    int position;

    // The launchpad must not read the field again.
    void racy(int[] array) { int unused = array[position]; }
}
