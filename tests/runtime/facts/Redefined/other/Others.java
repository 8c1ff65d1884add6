class Greeter {
    static String greet() { return "second"; }
}

class Box {
    static long earlier = -1;
    static int made;
    long padding = -1;
    Object more = "more";
    String name = "second box";
    int count = 10;

    Box() { made++; }

    String added() { return "added"; }

    int twice() { return 200; }

    String describe() { return "the second"; }
}

class Base {
    long padding = -1;
    int inherited = 2;

    static String shared() { return "second base"; }

    String added() { return "added"; }

    String describe() { return "other base " + inherited; }
}

class Gone {
    int method() { return 2; }
}
