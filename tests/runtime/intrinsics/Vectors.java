// jvm-only
// ways: compiled
// args: --add-modules=jdk.incubator.vector
import jdk.incubator.vector.*;

/** The vector API works, on the JDK's scalar code. */
public class Vectors {
    public static void main(String[] args) {
        IntVector lanes = IntVector.fromArray(IntVector.SPECIES_128, new int[] {1, 2, 3, 4}, 0);
        System.out.println(lanes.mul(lanes).reduceLanes(VectorOperators.ADD) + " " + (IntVector.SPECIES_PREFERRED.length() >= 2));
    }
}
