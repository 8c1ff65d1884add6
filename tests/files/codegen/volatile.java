// Both loads stay, and the store is ordered before the second.
// test: disassemble --only T.around
class T {
    volatile int flag;

    int around(int value) {
        int before = flag;
        flag = value;
        return before + flag;
    }
}
