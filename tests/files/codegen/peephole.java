// Shortening moves a jump table, its cases and a constant. Both returns share one epilogue.
// test: disassemble --only T.pick
abstract class T {
    abstract double weight();

    double pick(int key, int count) {
        switch (key) {
            case 0: count -= 1; break;
            case 1: count *= 7; break;
            case 2: count ^= 9; break;
            case 3: return weight() * count;
            case 4: count >>= 1; break;
            default: throw null;
        }
        double sum = weight();
        for (int index = 0; index < count; index++) {
            sum = weight() * 0.25 + Math.max(index, 3);
        }
        return sum;
    }
}
