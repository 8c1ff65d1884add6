// dex-only
// args: -cp {files}/skewed.dex:{files}/app.dex

/** The program in app is compiled against these, and runs with those in skewed, where Gone is not. */
class Base {
    int x = 5;
}

class Sub extends Base {}

class Gone extends Base {}
