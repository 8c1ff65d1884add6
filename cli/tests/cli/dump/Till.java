/** Two identical getters, a handler, and text that a terminal or a page would obey. */
class Till {
    int cash;

    int cash() {
        return cash;
    }

    int float_() {
        return cash;
    }

    static int share(Till till, int[] parts) {
        try {
            return till.hashCode();
        } catch (IllegalStateException e) {
            return parts.length;
        }
    }

    static String hostile() {
        return "</script>\033[2J\u009b\"";
    }
}
