// test: compile --print-after Inline --only T.guards* --only T.keeps*
class T {
    interface Only { int get(); }
    static class Sole implements Only { public int get() { return 1; } }
    static class Base { int get() { return 2; } int vary() { return 3; } }
    static class Heir extends Base { int vary() { return 4; } }

    static int guardsClass(Only o) { int i = 0; while (i < 9) i += o.get(); return i; }
    static int guardsMethod(Base b) { int i = 0; while (i < 9) i += b.get(); return i; }
    static int keepsOverridden(Base b) { int i = 0; while (i < 9) i += b.vary(); return i; }
}
