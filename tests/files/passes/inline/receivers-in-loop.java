// test: compile --print-after CodeLayout --only T.sum
// profile: HLT;->sum(LT$Source;I)I+LT$Fixed;
class T {
    interface Source { int next(); }
    static class Fixed implements Source { int value; public int next() { return value; } }
    static class Other implements Source { public int next() { return 1; } }

    // The guard, the cast and the load leave the loop, which starts afresh after a real call.
    static int sum(Source source, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += source.next() + ((Fixed) source).value;
        return sum;
    }
}
