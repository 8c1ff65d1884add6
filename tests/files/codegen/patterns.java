// test: clif --only T.scale
// test: disassemble --only T.scale --target aarch64
class T {
    // regex: V=v\d+
    // check: $(product=$V) = imul
    // check: bxor$(=\S*) $product
    // check: aarch64: T.scale
    // check: mul $(register=w\d+)
    // check: eor $(=w\d+), $register
    static int scale(int a, int b) { return a * b ^ a; }
}
