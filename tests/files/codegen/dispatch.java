// Calls through the vtable, the dispatch cache and a thunk, and a direct one. The load of the
// receiver's class is also its null check.
// test: disassemble --only T.by*
abstract class T {
    abstract int own();

    int byVtable() { return own(); }

    static void byCache(Runnable task) { task.run(); }

    static long byThunk() { return System.nanoTime(); }

    static long byName() { return byThunk(); }
}
