// Locking and unlocking are each one compare-and-swap, with a helper out of line.
// test: disassemble --only T.count
class T {
    int count;

    synchronized void count() { count++; }
}
