// test: disassemble --opt default --target x86_64 --only T.<clinit> --only T.pick
class T {
    // One call stores the strings.
    static String[] names = {"a", "b", "c", null, "e"};

    // A search, and a table where the keys are dense.
    static int pick(int key) {
        switch (key) {
            case -500: return 1;
            case -400: return 2;
            case -300: return 3;
            case -200: return 4;
            case 1: return 5;
            case 2: return 6;
            case 3: return 7;
            case 5: return 8;
            default: return 0;
        }
    }
}
