// Locking and unlocking are calls that preserve every register.
// test: disassemble --only T.count
class T {
    int count;

    synchronized void count() { count++; }
}
