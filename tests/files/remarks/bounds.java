// test: compile --remarks=BoundsCheckElimination --exclude T.<init> --disable-pass LoopPeeling
class T {
    // check: done: the bounds check goes
    static void whole(int[] a) { for (int i = 0; i < a.length; i++) a[i] = 1; }

    // check-next: stays: the index's limit is not the array's length
    static void otherLimit(int[] a, int[] b) { for (int i = 0; i < b.length; i++) a[i] = 1; }

    // check-next: stays: the index may equal the array's length
    static void oneTooMany(int[] a) { for (int i = 0; i <= a.length; i++) a[i] = 1; }

    // check-next: stays: the index may be negative
    static void fromAnywhere(int[] a, int i) { if (i < a.length) a[i] = 1; }

    // check-next: stays: adding to the index may take it past the array's end
    static void ahead(int[] a) { for (int i = 0; i < a.length; i++) a[i + 2] = 1; }

    // check-next: stays: the array is not known to have an element 3
    static void fixed(int[] a) { a[3] = 1; }

    // check-next: stays: nothing limits the index
    static void blind(int[] a, int i) { a[i] = 1; }
}
