// Inside a try region the null check is a branch, and each site names the handler. The reference
// that the handler needs is in a root.
// test: disassemble --only T.guarded
class T {
    static Object guarded(int[] array, Object fallback) {
        try {
            return array.length > 0 ? array : null;
        } catch (NullPointerException thrown) {
            return fallback;
        }
    }
}
