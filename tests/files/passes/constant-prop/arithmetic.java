// test: compile --print-after BBOpt --only T.is*
// Each name says what `java` computes. BBOpt only clears away the operands.
class T {
    static int isMinValue() { int a = Integer.MIN_VALUE, b = -1; return a / b; }
    static int isMinusOne() { int a = -7, b = 2; return a % b; }
    static int isTwo() { int a = 1, b = 33; return a << b; }
    static long isFifteen() { long a = -1; int b = -4; return a >>> b; }
    static int isMaxValue() { double a = 1e30; return (int) a; }
    static long isZero() { float a = Float.NaN; return (long) a; }
    static int isMinus56() { int a = 200; return (byte) a; }
    static double isMinusZero() { double a = -4, b = 2; return a % b; }
    static float is16777216() { int a = 16777217; return a; }
    static boolean isFalse() { double a = Double.NaN; return a < 1 || a >= 1; }
}
