/** Large enough to be worth learning. */
public class Plugin {
    static final String A = "0123456789abcdef0123456789abcdef", B = A + A + A + A + A + A + A + A;
    static final String C = B + B + B + B + B + B + B + B, PADDING = C + C + C + C + C + C + C + C + C;

    static class Parent1 {
        int sum, loose;

        void add(int term) {
            sum += term;
        }
    }

    static class Parent2 {}

    static class Child extends Parent1 {
        final int fixed;

        Child() {
            fixed = 1;
        }

        @Override
        void add(int term) {
            super.add(loose = term);
        }
    }

    /** Only the verifier asks for this class. */
    static class Unused extends Child {}

    static Parent1 widen(Unused unused) {
        return unused;
    }

    public static String run(int turns) {
        Parent1 total = new Child();
        for (int turn = 0; turn < turns; turn++) total.add(Math.abs(turn - 5) % 7);
        return new StringBuilder("version-1 ").append(total.sum).toString();
    }
}
