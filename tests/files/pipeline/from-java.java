// test: compile --print-after BuildMIRGraph,Resolve,SSATransform --only T.twice
// Each mandatory pass gets what the one before it left.
class T {
    int x;

    static int twice(T t) {
        int sum = t.x;
        sum += sum;
        return sum;
    }
}
