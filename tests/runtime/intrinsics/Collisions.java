/** Calls and type tests whose names all hash to one entry of the dispatch cache. */
public class Collisions {
    interface I355 {
        default int m29() { return 1; }
        default int m79() { return 2; }
        default int m100() { return 3; }
        default int m112() { return 4; }
        default int m122() { return 5; }
        default int m261() { return 6; }
    }

    interface I482 extends I355 {}

    interface I545 {}

    static class Plain implements I355 {}

    static class Other implements I482 {
        public int m79() { return 20; }
        public int m122() { return 50; }
    }

    static class Third extends Other implements I545 {
        public int m29() { return 100; }
        public int m261() { return 600; }
    }

    static String describe(I355 it) {
        String text = it.m29() + " " + it.m79() + " " + it.m100();
        text += " " + it.m112() + " " + it.m122() + " " + it.m261();
        text += " " + (it instanceof I482) + " " + (it instanceof I545);
        try {
            text += " " + ((I482) it).m79();
            Object[] first = new I482[1], second = new I545[1];
            first[0] = it;
            second[0] = it;
        } catch (ClassCastException | ArrayStoreException e) {
            text += " " + e.getClass();
        }
        return text;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 3; round++) {
            for (I355 it : new I355[] {new Plain(), new Other(), new Third()}) {
                System.out.println(describe(it));
            }
        }
    }
}
