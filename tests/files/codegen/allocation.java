// One branch tests both the buffer and the class's state. Only aarch64 and riscv64 need the fence.
// test: disassemble --only T.object --only T.array
class T {
    static T object() { return new T(); }

    static long[] array(int length) { return new long[length]; }
}
