# The shapes that R8 leaves and no Java compiler does.

.class LShrunk$Base;
.super Ljava/lang/Object;
.field tag:I

.method constructor <init>()V
    .registers 2
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    const/4 v0, 7
    iput v0, p0, LShrunk$Base;->tag:I
    return-void
.end method

.method name()Ljava/lang/String;
    .registers 1
    const-string p0, "base"
    return-object p0
.end method

.class LShrunk$Derived;
.super LShrunk$Base;

.method name()Ljava/lang/String;
    .registers 2
    const-string v0, "derived of "
    invoke-super {p0}, LShrunk$Base;->name()Ljava/lang/String;
    move-result-object p0
    invoke-virtual {v0, p0}, Ljava/lang/String;->concat(Ljava/lang/String;)Ljava/lang/String;
    move-result-object p0
    return-object p0
.end method

.class public LShrunk;
.super Ljava/lang/Object;

.method static print(Ljava/lang/String;I)V
    .registers 4
    int-to-long v0, p1
    invoke-static {p0, v0, v1}, LProbe;->print(Ljava/lang/String;J)V
    return-void
.end method

.method static zeroAsNull(Z)V
    .registers 3
    const/4 v0, 0
    if-eqz p0, :start
    const-string v0, "text"
    :start
    invoke-virtual {v0}, Ljava/lang/String;->length()I
    :end
    .catch Ljava/lang/NullPointerException; {:start .. :end} :null
    move-result v0
    goto :done
    :null
    const/4 v0, -1
    :done
    const-string v1, "zero as null"
    invoke-static {v1, v0}, LShrunk;->print(Ljava/lang/String;I)V
    return-void
.end method

.method static sharedZero()V
    .registers 4
    # The testbed has no interpreter, to which a use of a class that is not loaded would lead.
    new-instance v2, LShrunk$Base;
    const/4 v0, 0
    move v1, v0
    :first
    invoke-virtual {v0}, Ljava/lang/String;->length()I
    :first_end
    .catchall {:first .. :first_end} :second
    return-void
    :second
    add-int/lit8 v1, v1, 1
    iget v2, v0, LShrunk$Base;->tag:I
    :second_end
    .catchall {:second .. :second_end} :third
    return-void
    :third
    add-int/lit8 v1, v1, 1
    const-string v2, "one null, two classes"
    invoke-static {v2, v1}, LShrunk;->print(Ljava/lang/String;I)V

    const-string v2, "one zero, three kinds"
    invoke-static {v2, v0}, LProbe;->print(Ljava/lang/String;Ljava/lang/Object;)V
    const/high16 v1, 0x3fc00000
    add-float/2addr v1, v0
    invoke-static {v1}, LProbe;->bits(F)I
    move-result v1
    add-int/2addr v1, v0
    invoke-static {v2, v1}, LShrunk;->print(Ljava/lang/String;I)V
    return-void
.end method

.method static untypedConstants()V
    .registers 8
    const/4 v0, 0
    const/4 v1, 1
    const/4 v2, 2
    new-array v2, v2, [D
    filled-new-array {v2}, [[D
    move-result-object v2
    aget-object v3, v2, v0
    const-wide/high16 v4, 0x3ff8000000000000L
    aput-wide v4, v3, v0
    const-wide/16 v4, 0
    aput-wide v4, v3, v1
    aget-wide v4, v3, v0
    aget-wide v6, v3, v1
    add-double/2addr v4, v6
    invoke-static {v4, v5}, LProbe;->bits(D)J
    move-result-wide v4
    const-string v2, "untyped wide"
    invoke-static {v2, v4, v5}, LProbe;->print(Ljava/lang/String;J)V

    new-array v2, v1, [F
    filled-new-array {v2}, [[F
    move-result-object v2
    aget-object v3, v2, v0
    const/high16 v4, -0x3fe00000
    aput v4, v3, v0
    aget v5, v3, v0
    mul-float/2addr v5, v4
    invoke-static {v5}, LProbe;->bits(F)I
    move-result v5
    const-string v2, "untyped narrow"
    invoke-static {v2, v5}, LShrunk;->print(Ljava/lang/String;I)V
    return-void
.end method

.method static constructorRemoved()V
    .registers 3
    new-instance v0, LShrunk$Derived;
    invoke-direct {v0}, LShrunk$Base;-><init>()V
    const-string v1, "constructor removed"
    invoke-virtual {v0}, LShrunk$Base;->name()Ljava/lang/String;
    move-result-object v2
    invoke-static {v1, v2}, LProbe;->print(Ljava/lang/String;Ljava/lang/Object;)V
    iget v2, v0, LShrunk$Derived;->tag:I
    invoke-static {v1, v2}, LShrunk;->print(Ljava/lang/String;I)V
    return-void
.end method

.method static printLock()V
    .registers 2
    const-class v0, LShrunk;
    invoke-static {v0}, Ljava/lang/Thread;->holdsLock(Ljava/lang/Object;)Z
    move-result v0
    const-string v1, "monitor held"
    invoke-static {v1, v0}, LShrunk;->print(Ljava/lang/String;I)V
    return-void
.end method

# The lock is a constant that is loaded twice, and the handler covers its own monitor-exit.
.method static monitor()V
    .registers 2
    const-class v0, LShrunk;
    monitor-enter v0
    :start
    invoke-static {}, LShrunk;->printLock()V
    const/4 v0, 0
    throw v0
    :handler
    const-class v1, LShrunk;
    monitor-exit v1
    :end
    .catchall {:start .. :end} :handler
    invoke-static {}, LShrunk;->printLock()V
    return-void
.end method

# An instruction that throws leaves its destination as it was, even in kind.
.method static destinationKept([I)V
    .registers 3
    const-string v0, "kept"
    :start
    array-length v0, p0
    :end
    .catchall {:start .. :end} :handler
    return-void
    :handler
    const-string v1, "register before the throw"
    invoke-static {v1, v0}, LProbe;->print(Ljava/lang/String;Ljava/lang/Object;)V
    return-void
.end method

.method static overlappingPair(J)V
    .registers 5
    move-wide v0, p0
    move-wide v1, v0
    const/4 v0, 1
    shl-long v0, v1, v0
    const-string v2, "overlapping pair"
    invoke-static {v2, v0, v1}, LProbe;->print(Ljava/lang/String;J)V
    return-void
.end method

.method static irreducible(II)V
    .registers 4
    const/4 v0, 0
    const-string v1, "irreducible"
    if-nez p1, :midway
    :top
    if-lez p0, :done
    mul-int/lit8 v0, v0, 3
    :midway
    add-int/2addr v0, p0
    add-int/lit8 p0, p0, -1
    goto :top
    :done
    invoke-static {v1, v0}, LShrunk;->print(Ljava/lang/String;I)V
    return-void
.end method

.method static shortArray()V
    .registers 3
    const/4 v0, 2
    new-array v0, v0, [S
    :start
    fill-array-data v0, :data
    :end
    .catch Ljava/lang/ArrayIndexOutOfBoundsException; {:start .. :end} :handler
    return-void
    :handler
    const/4 v1, 0
    aget-short v1, v0, v1
    const-string v2, "untouched"
    if-eqz v1, :done
    const-string v2, "partly filled"
    :done
    const-string v1, "short array"
    invoke-static {v1, v2}, LProbe;->print(Ljava/lang/String;Ljava/lang/Object;)V
    return-void
    :data
    .array-data 2
        1s 2s 3s
    .end array-data
.end method

.method public static main([Ljava/lang/String;)V
    .registers 5
    const/4 v0, 0
    const/4 v1, 1
    invoke-static {v1}, LShrunk;->zeroAsNull(Z)V
    invoke-static {v0}, LShrunk;->zeroAsNull(Z)V
    invoke-static {}, LShrunk;->sharedZero()V
    invoke-static {}, LShrunk;->untypedConstants()V
    invoke-static {}, LShrunk;->constructorRemoved()V
    invoke-static {}, LShrunk;->monitor()V
    invoke-static {v0}, LShrunk;->destinationKept([I)V
    const-wide v2, 0x100000002L
    invoke-static {v2, v3}, LShrunk;->overlappingPair(J)V
    const/4 v2, 5
    invoke-static {v2, v0}, LShrunk;->irreducible(II)V
    invoke-static {v2, v1}, LShrunk;->irreducible(II)V
    invoke-static {}, LShrunk;->shortArray()V
    return-void
.end method
