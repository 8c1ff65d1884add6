# test: compile --print-after CodeLayout
# The loop's body lies beyond the return and a throw, and is brought back to its header.
.class LT;
.super Ljava/lang/Object;

.method static f(ILjava/lang/Error;)I
    .registers 2
    :head
    if-nez p0, :body
    return p0
    :fail
    throw p1
    :body
    if-ltz p0, :fail
    add-int/lit8 p0, p0, -1
    goto :head
.end method
