// test: compile --print-after Resolve --only T.*Field --only T.calls
class Base {
    static int inherited;
    static void above() {}
}

class T extends Base {
    static int own;

    // No check: the class is initialised, and finds its own fields.
    static int ownField() { return own; }

    // A superclass is initialised too, but only its check finds its fields.
    static int inheritedField() { return inherited; }

    // An instance can outlive a failed initialiser.
    int instanceReadsField() { return own; }

    // The first call is ready, and the second must initialise.
    static void calls() { above(); Thread.yield(); }
}
