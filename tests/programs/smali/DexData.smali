# Every DEX instruction that moves data, calls or branches, but for those of java.lang.invoke.

.class LDexData$Base;
.super Ljava/lang/Object;

.method public toString()Ljava/lang/String;
    .registers 1
    const-string p0, "base"
    return-object p0
.end method

.class public LDexData;
.super LDexData$Base;
.implements Ljava/util/function/LongSupplier;
.field z:Z
.field static Z:Z
.field b:B
.field static B:B
.field c:C
.field static C:C
.field s:S
.field static S:S
.field i:I
.field static I:I
.field j:J
.field static J:J
.field l:Ljava/lang/Object;
.field static L:Ljava/lang/Object;
.field static PRESET:S = -7s
.field static PRESET_TEXT:Ljava/lang/String; = "preset"

.method static print(Ljava/lang/Object;)V
    .locals 1
    const-string v0, "is"
    invoke-static {v0, p0}, LProbe;->print(Ljava/lang/String;Ljava/lang/Object;)V
    return-void
.end method

.method static print(J)V
    .locals 1
    const-string v0, "is"
    invoke-static {v0, p0, p1}, LProbe;->print(Ljava/lang/String;J)V
    return-void
.end method

.method static print(I)V
    .locals 2
    int-to-long v0, p0
    invoke-static {v0, v1}, LDexData;->print(J)V
    return-void
.end method

.method public getAsLong()J
    .locals 2
    iget-wide v0, p0, LDexData;->j:J
    return-wide v0
.end method

.method private memory()V
    .locals 7
    const/4 v5, 2
    const/4 v6, 3

    const/4 v0, 1
    iput-boolean v0, p0, LDexData;->z:Z
    iget-boolean v2, p0, LDexData;->z:Z
    sput-boolean v2, LDexData;->Z:Z
    sget-boolean v0, LDexData;->Z:Z
    new-array v4, v6, [Z
    aput-boolean v0, v4, v5
    aget-boolean v2, v4, v5
    invoke-static {v2}, LDexData;->print(I)V

    const/16 v0, -128
    iput-byte v0, p0, LDexData;->b:B
    iget-byte v2, p0, LDexData;->b:B
    sput-byte v2, LDexData;->B:B
    sget-byte v0, LDexData;->B:B
    new-array v4, v6, [B
    aput-byte v0, v4, v5
    aget-byte v2, v4, v5
    invoke-static {v2}, LDexData;->print(I)V

    const v0, 0xfedc
    iput-char v0, p0, LDexData;->c:C
    iget-char v2, p0, LDexData;->c:C
    sput-char v2, LDexData;->C:C
    sget-char v0, LDexData;->C:C
    new-array v4, v6, [C
    aput-char v0, v4, v5
    aget-char v2, v4, v5
    invoke-static {v2}, LDexData;->print(I)V

    const/16 v0, -300
    iput-short v0, p0, LDexData;->s:S
    iget-short v2, p0, LDexData;->s:S
    sput-short v2, LDexData;->S:S
    sget-short v0, LDexData;->S:S
    new-array v4, v6, [S
    aput-short v0, v4, v5
    aget-short v2, v4, v5
    invoke-static {v2}, LDexData;->print(I)V

    const/high16 v0, -0x7fff0000
    iput v0, p0, LDexData;->i:I
    iget v2, p0, LDexData;->i:I
    sput v2, LDexData;->I:I
    sget v0, LDexData;->I:I
    new-array v4, v6, [I
    aput v0, v4, v5
    aget v2, v4, v5
    invoke-static {v2}, LDexData;->print(I)V

    const-wide/32 v0, -0x12345678
    iput-wide v0, p0, LDexData;->j:J
    iget-wide v2, p0, LDexData;->j:J
    sput-wide v2, LDexData;->J:J
    sget-wide v0, LDexData;->J:J
    new-array v4, v6, [J
    aput-wide v0, v4, v5
    aget-wide v2, v4, v5
    invoke-static {v2, v3}, LDexData;->print(J)V

    const-string/jumbo v0, "jumbo"
    iput-object v0, p0, LDexData;->l:Ljava/lang/Object;
    iget-object v2, p0, LDexData;->l:Ljava/lang/Object;
    sput-object v2, LDexData;->L:Ljava/lang/Object;
    sget-object v0, LDexData;->L:Ljava/lang/Object;
    new-array v4, v6, [Ljava/lang/Object;
    aput-object v0, v4, v5
    aget-object v2, v4, v5
    invoke-static {v2}, LDexData;->print(Ljava/lang/Object;)V

    sget-short v0, LDexData;->PRESET:S
    invoke-static {v0}, LDexData;->print(I)V
    sget-object v0, LDexData;->PRESET_TEXT:Ljava/lang/String;
    invoke-static {v0}, LDexData;->print(Ljava/lang/Object;)V
    return-void
.end method

.method private calls()V
    .locals 2
    invoke-super {p0}, LDexData$Base;->toString()Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LDexData;->print(Ljava/lang/Object;)V
    invoke-super/range {p0 .. p0}, LDexData$Base;->toString()Ljava/lang/String;
    move-result-object v0
    invoke-virtual/range {v0 .. v0}, Ljava/lang/String;->length()I
    move-result v0
    invoke-static {v0}, LDexData;->print(I)V
    invoke-interface {p0}, Ljava/util/function/LongSupplier;->getAsLong()J
    move-result-wide v0
    invoke-static {v0, v1}, LDexData;->print(J)V
    invoke-interface/range {p0 .. p0}, Ljava/util/function/LongSupplier;->getAsLong()J
    move-result-wide v0
    invoke-static {v0, v1}, LDexData;->print(J)V
    instance-of v0, p0, Ljava/util/function/LongSupplier;
    invoke-static {v0}, LDexData;->print(I)V
    :start
    check-cast p0, Ljava/lang/String;
    :end
    .catch Ljava/lang/ClassCastException; {:start .. :end} :handler
    return-void
    :handler
    move-exception v0
    invoke-virtual {v0}, Ljava/lang/Object;->getClass()Ljava/lang/Class;
    move-result-object v0
    const-class v1, Ljava/lang/ClassCastException;
    if-ne v0, v1, :done
    const-string v0, "no string"
    invoke-static {v0}, LDexData;->print(Ljava/lang/Object;)V
    :done
    return-void
.end method

.method static moves(IJLjava/lang/Object;)V
    .locals 310
    nop
    move/16 v300, p0
    move-wide/16 v301, p1
    move-object/16 v303, p3
    move/from16 v200, v300
    move-wide/from16 v201, v301
    move-object/from16 v0, v303
    move-object v1, v0
    invoke-static {}, LProbe;->collect()V
    invoke-static/range {v200 .. v200}, LDexData;->print(I)V
    invoke-static/range {v201 .. v202}, LDexData;->print(J)V
    invoke-static {v1}, LDexData;->print(Ljava/lang/Object;)V
    return-void
.end method

.method static printArray([I)V
    .locals 0
    invoke-static {p0}, Ljava/util/Arrays;->toString([I)Ljava/lang/String;
    move-result-object p0
    invoke-static {p0}, LDexData;->print(Ljava/lang/Object;)V
    return-void
.end method

.method static arrays(III)V
    .locals 2
    filled-new-array {p2, p0, p1, p0, p2}, [I
    move-result-object v0
    invoke-static {v0}, LDexData;->printArray([I)V
    fill-array-data v0, :ints
    invoke-static {v0}, LDexData;->printArray([I)V
    filled-new-array/range {p0 .. p2}, [I
    move-result-object v0
    invoke-static {v0}, LDexData;->printArray([I)V
    array-length v0, v0
    new-array v0, v0, [J
    fill-array-data v0, :longs
    aget-wide v0, v0, p0
    invoke-static {v0, v1}, LDexData;->print(J)V
    return-void
    :ints
    .array-data 4
        -1 0x12345678
    .end array-data
    :longs
    .array-data 8
        1L -0x123456789aL 3L
    .end array-data
.end method

.method static branches(II)I
    .locals 1
    const/4 v0, 0
    if-eq p0, p1, :eq
    or-int/lit16 v0, v0, 1
    :eq
    if-eqz p0, :eqz
    or-int/lit16 v0, v0, 2
    :eqz
    if-ne p0, p1, :ne
    or-int/lit16 v0, v0, 4
    :ne
    if-nez p0, :nez
    or-int/lit16 v0, v0, 8
    :nez
    if-lt p0, p1, :lt
    or-int/lit16 v0, v0, 16
    :lt
    if-ltz p0, :ltz
    or-int/lit16 v0, v0, 32
    :ltz
    if-ge p0, p1, :ge
    or-int/lit16 v0, v0, 64
    :ge
    if-gez p0, :gez
    or-int/lit16 v0, v0, 128
    :gez
    if-gt p0, p1, :gt
    or-int/lit16 v0, v0, 256
    :gt
    if-gtz p0, :gtz
    or-int/lit16 v0, v0, 512
    :gtz
    if-le p0, p1, :le
    or-int/lit16 v0, v0, 1024
    :le
    if-lez p0, :lez
    or-int/lit16 v0, v0, 2048
    :lez
    packed-switch p0, :packed
    goto/16 :second
    :negate
    neg-int v0, v0
    :double
    add-int/2addr v0, v0
    :second
    sparse-switch p0, :sparse
    goto/32 :done
    :invert
    not-int v0, v0
    :done
    return v0
    :packed
    .packed-switch -1
        :negate
        :second
        :double
    .end packed-switch
    :sparse
    .sparse-switch
        -0x80000000 -> :invert
        -2 -> :invert
        2 -> :invert
    .end sparse-switch
.end method

.method public static main([Ljava/lang/String;)V
    .locals 4
    new-instance v3, LDexData;
    invoke-direct {v3}, Ljava/lang/Object;-><init>()V
    invoke-direct {v3}, LDexData;->memory()V
    invoke-direct/range {v3 .. v3}, LDexData;->calls()V
    const/4 v0, 1
    const-wide/16 v1, -2
    invoke-static {v0, v1, v2, v3}, LDexData;->moves(IJLjava/lang/Object;)V
    const/4 v1, 2
    const/4 v2, 3
    invoke-static {v0, v1, v2}, LDexData;->arrays(III)V
    const/4 v1, -3
    :loop
    invoke-static {v1, v0}, LDexData;->branches(II)I
    move-result v3
    invoke-static {v3}, LDexData;->print(I)V
    add-int/2addr v1, v0
    if-le v1, v2, :loop
    return-void
.end method
