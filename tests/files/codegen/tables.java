// In an initialiser, strings for consecutive elements are data, and one call stores them.
// test: disassemble --target x86_64 --only T.<clinit>
class T {
    static Object[] names = {"one", "two", "three", null, "five"};
}
