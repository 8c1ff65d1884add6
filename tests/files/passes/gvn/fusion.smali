# test: compile --print-after BBOpt
.class LT;
.super Ljava/lang/Object;

# NaN counts as less for the first test, and as greater for the second.
.method static biases(FFFF)F
    .registers 5
    cmpl-float v0, p0, p1
    if-ltz v0, :out
    cmpg-float v0, p2, p3
    if-ltz v0, :out
    return p0
    :out
    return p1
.end method

# A result that is compared with no constant is not fused.
.method static unfused(JJI)J
    .registers 6
    cmp-long v0, p0, p2
    if-eq v0, p4, :out
    return-wide p0
    :out
    return-wide p2
.end method
