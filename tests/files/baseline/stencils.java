// test: disassemble --opt quick --target x86_64 --only T.digits
class T {
    // Both divisions by ten call one stencil, which multiplies. The intrinsic has its own.
    static int digits(int a, int b) {
        return a / 10 + Integer.reverseBytes(b / 10);
    }
}
