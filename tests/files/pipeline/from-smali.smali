# test: compile --print-before Resolve --print-after Resolve --only T.read
# The field is declared by another class of the same file.
.class LT;
.super LBase;

.method static read(LT;)I
    .registers 2
    iget v0, p0, LT;->x:I
    return v0
.end method

.class LBase;
.super Ljava/lang/Object;
.field x:I
