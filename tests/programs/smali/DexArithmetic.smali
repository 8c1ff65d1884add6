# Every DEX instruction that computes, in each of its encodings.

.class public LDexArithmetic;
.super Ljava/lang/Object;

.method static print(J)V
    .locals 1
    const-string v0, "is"
    invoke-static {v0, p0, p1}, LProbe;->print(Ljava/lang/String;J)V
    return-void
.end method

.method static print(I)V
    .locals 2
    int-to-long v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    return-void
.end method

.method static print(F)V
    .locals 0
    invoke-static {p0}, LProbe;->bits(F)I
    move-result p0
    invoke-static {p0}, LDexArithmetic;->print(I)V
    return-void
.end method

.method static print(D)V
    .locals 0
    invoke-static {p0, p1}, LProbe;->bits(D)J
    move-result-wide p0
    invoke-static {p0, p1}, LDexArithmetic;->print(J)V
    return-void
.end method

.method static ints(II)V
    .locals 3
    add-int v0, p0, p1
    add-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    sub-int v0, p0, p1
    sub-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    mul-int v0, p0, p1
    mul-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    div-int v0, p0, p1
    div-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    rem-int v0, p0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    move v0, p0
    rem-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    and-int v0, p0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    move v0, p0
    and-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    or-int v0, p0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    move v0, p0
    or-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    xor-int v0, p0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    move v0, p0
    xor-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    shl-int v0, p0, p1
    shl-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    shr-int v0, p0, p1
    shr-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    ushr-int v0, p0, p1
    ushr-int/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    neg-int v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    not-int v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    int-to-long v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    int-to-float v0, p0
    invoke-static {v0}, LDexArithmetic;->print(F)V
    int-to-double v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    int-to-byte v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    int-to-char v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    int-to-short v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    add-int/lit16 v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    rsub-int v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    mul-int/lit16 v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    div-int/lit16 v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    rem-int/lit16 v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    and-int/lit16 v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    or-int/lit16 v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    xor-int/lit16 v0, p0, -300
    invoke-static {v0}, LDexArithmetic;->print(I)V
    add-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    rsub-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    mul-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    div-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    rem-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    and-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    or-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    xor-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    shl-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    shr-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    ushr-int/lit8 v0, p0, -3
    invoke-static {v0}, LDexArithmetic;->print(I)V
    return-void
.end method

.method static longs(JJ)V
    .locals 3
    long-to-int v2, p2
    add-long v0, p0, p2
    add-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    sub-long v0, p0, p2
    sub-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    mul-long v0, p0, p2
    mul-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    div-long v0, p0, p2
    div-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    rem-long v0, p0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    move-wide v0, p0
    rem-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    and-long v0, p0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    move-wide v0, p0
    and-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    or-long v0, p0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    move-wide v0, p0
    or-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    xor-long v0, p0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    move-wide v0, p0
    xor-long/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    shl-long v0, p0, v2
    shl-long/2addr v0, v2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    shr-long v0, p0, v2
    shr-long/2addr v0, v2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    ushr-long v0, p0, v2
    ushr-long/2addr v0, v2
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    neg-long v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    not-long v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    long-to-int v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    long-to-float v0, p0
    invoke-static {v0}, LDexArithmetic;->print(F)V
    long-to-double v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    cmp-long v0, p0, p2
    invoke-static {v0}, LDexArithmetic;->print(I)V
    return-void
.end method

.method static floats(FF)V
    .locals 3
    add-float v0, p0, p1
    add-float/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(F)V
    sub-float v0, p0, p1
    sub-float/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(F)V
    mul-float v0, p0, p1
    mul-float/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(F)V
    div-float v0, p0, p1
    div-float/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(F)V
    rem-float v0, p0, p1
    invoke-static {v0}, LDexArithmetic;->print(F)V
    move v0, p0
    rem-float/2addr v0, p1
    invoke-static {v0}, LDexArithmetic;->print(F)V
    neg-float v0, p0
    invoke-static {v0}, LDexArithmetic;->print(F)V
    float-to-int v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    float-to-long v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    float-to-double v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    cmpl-float v0, p0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    cmpg-float v0, p0, p1
    invoke-static {v0}, LDexArithmetic;->print(I)V
    return-void
.end method

.method static doubles(DD)V
    .locals 3
    add-double v0, p0, p2
    add-double/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    sub-double v0, p0, p2
    sub-double/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    mul-double v0, p0, p2
    mul-double/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    div-double v0, p0, p2
    div-double/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    rem-double v0, p0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    move-wide v0, p0
    rem-double/2addr v0, p2
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    neg-double v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(D)V
    double-to-int v0, p0
    invoke-static {v0}, LDexArithmetic;->print(I)V
    double-to-long v0, p0
    invoke-static {v0, v1}, LDexArithmetic;->print(J)V
    double-to-float v0, p0
    invoke-static {v0}, LDexArithmetic;->print(F)V
    cmpl-double v0, p0, p2
    invoke-static {v0}, LDexArithmetic;->print(I)V
    cmpg-double v0, p0, p2
    invoke-static {v0}, LDexArithmetic;->print(I)V
    return-void
.end method

.method public static main([Ljava/lang/String;)V
    .locals 4
    const v0, -0x12345678
    const v1, 7
    invoke-static {v0, v1}, LDexArithmetic;->ints(II)V
    const v0, -0x80000000
    const v1, -1
    invoke-static {v0, v1}, LDexArithmetic;->ints(II)V
    const v0, 0x7fff80f1
    const v1, 35
    invoke-static {v0, v1}, LDexArithmetic;->ints(II)V
    const-wide v0, -0x123456789abcdefL
    const-wide v2, 7L
    invoke-static {v0, v1, v2, v3}, LDexArithmetic;->longs(JJ)V
    const-wide v0, -0x8000000000000000L
    const-wide v2, -1L
    invoke-static {v0, v1, v2, v3}, LDexArithmetic;->longs(JJ)V
    const-wide v0, 0x7fffffff1L
    const-wide v2, 67L
    invoke-static {v0, v1, v2, v3}, LDexArithmetic;->longs(JJ)V
    const v0, -5.5f
    const v1, 2.0f
    invoke-static {v0, v1}, LDexArithmetic;->floats(FF)V
    const v0, 1.0E30f
    const v1, 1.0E30f
    invoke-static {v0, v1}, LDexArithmetic;->floats(FF)V
    const v0, NaNf
    const v1, 0.0f
    invoke-static {v0, v1}, LDexArithmetic;->floats(FF)V
    const-wide v0, -5.5
    const-wide v2, 2.0
    invoke-static {v0, v1, v2, v3}, LDexArithmetic;->doubles(DD)V
    const-wide v0, 1.0E300
    const-wide v2, 1.0E300
    invoke-static {v0, v1, v2, v3}, LDexArithmetic;->doubles(DD)V
    const-wide v0, NaN
    const-wide v2, 0.0
    invoke-static {v0, v1, v2, v3}, LDexArithmetic;->doubles(DD)V
    return-void
.end method
