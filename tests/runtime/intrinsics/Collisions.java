/** Calls and type tests whose names all hash to one entry of the dispatch cache. */
public class Collisions {
    interface I100 {
        default int m218() { return 1; }
        default int m336() { return 2; }
        default int m392() { return 3; }
        default int m438() { return 4; }
        default int m612() { return 5; }
        default int m631() { return 6; }
    }

    interface I156 extends I100 {}

    interface I174 {}

    static class Plain implements I100 {}

    static class Other implements I156 {
        public int m336() { return 20; }
        public int m612() { return 50; }
    }

    static class Third extends Other implements I174 {
        public int m218() { return 100; }
        public int m631() { return 600; }
    }

    static String describe(I100 it) {
        String text = it.m218() + " " + it.m336() + " " + it.m392();
        text += " " + it.m438() + " " + it.m612() + " " + it.m631();
        text += " " + (it instanceof I156) + " " + (it instanceof I174);
        try {
            text += " " + ((I156) it).m336();
            Object[] first = new I156[1], second = new I174[1];
            first[0] = it;
            second[0] = it;
        } catch (ClassCastException | ArrayStoreException e) {
            text += " " + e.getClass();
        }
        return text;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 3; round++) {
            for (I100 it : new I100[] {new Plain(), new Other(), new Third()}) {
                System.out.println(describe(it));
            }
        }
    }
}
