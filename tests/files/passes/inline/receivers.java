// test: compile --print-after Inline --only T.*
// profile: HLT;->one(LT$Shape;)I+LT$Square;
// profile: HLT;->several(LT$Shape;)I+]LT$Shape;LT$Line;,LT$Square;,LT$Point;
// profile: HLT;->alike(LT$Shape;)I+]LT$Shape;LT$Square;,LT$Tile;
// profile: HLT;->some(LT$Shape;)I+]LT$Shape;LT$Blob;,LT$Line;
// profile: HLT;->tried(LT$Shape;)I+]LT$Shape;LT$Line;,LT$Point;
// profile: HLT;->nested(LT$Shape;)I+]LT$Shape;LT$Scaled;
// profile: HLT$Scaled;->area()I+]LT$Shape;LT$Point;
// profile: HLT;->wrong(LT$Shape;)I+]LT$Shape;LGone;,Ljava/lang/String;,LT$Shape;,LT$Point;
// profile: HLT;->keepsMany(LT$Shape;)I+]LT$Shape;LT$Line;,LT$Square;,LT$Point;,LT$Tile;,LT$Scaled;
// profile: HLT;->keepsOtherType(LT$Shape;)I+]LT$Square;LT$Square;
// profile: SLT;->keepsNotHot(LT$Shape;)I+]LT$Shape;LT$Square;
// profile: HLT;->guessesStill(LT$Only;)I+]LT$Only;megamorphic_types
class T {
    interface Shape { int area(); }
    static class Point implements Shape { public int area() { return 0; } }
    static class Line implements Shape { int n; public int area() { return 100 / n; } }
    static class Square implements Shape { public int area() { return 4; } }
    static class Tile extends Square {}
    static class Scaled implements Shape { Shape inner; public int area() { return 2 * inner.area(); } }
    static class Blob implements Shape { public native int area(); }
    interface Only { int get(); }
    static class Sole implements Only { public int get() { return 1; } }

    static int one(Shape s) { return s.area(); }
    static int several(Shape s) { return s.area(); }
    // Classes that choose one method share its copy.
    static int alike(Shape s) { return s.area(); }
    // The real call is not cold if a receiver that was seen still needs it.
    static int some(Shape s) { return s.area(); }
    static int tried(Shape s) { try { return s.area(); } finally { count++; } }
    // A call in a copy goes by its own method's profile.
    static int nested(Shape s) { return s.area(); }
    static int wrong(Shape s) { return s.area(); }
    static int keepsMany(Shape s) { return s.area(); }
    static int keepsOtherType(Shape s) { return s.area(); }
    static int keepsNotHot(Shape s) { return s.area(); }
    static int guessesStill(Only o) { return o.get(); }
    static int count;
}
