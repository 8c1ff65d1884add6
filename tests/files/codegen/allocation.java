// In a loop, one branch tests both the buffer and the class's state, and only aarch64 and riscv64
// need the fence. Elsewhere the helper is called.
// test: disassemble --only T.objects --only T.array
class T {
    T next;

    static T objects(int count) {
        T first = null;
        while (count-- > 0) {
            T made = new T();
            made.next = first;
            first = made;
        }
        return first;
    }

    static long[] array(int length) { return new long[length]; }
}
