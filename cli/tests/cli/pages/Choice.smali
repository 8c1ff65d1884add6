# An obfuscator may give a class the name of a value.
.class Lv1;
.super Ljava/lang/Object;

.method static choose(I)Ljava/lang/Object;
    .locals 1
    sparse-switch p0, :cases
    :nothing
    const/4 v0, 0
    return-object v0
    :make
    new-instance v0, Lv1;
    :made
    goto :nothing
    .catch Ljava/lang/Error; {:make .. :made} :nothing
    :cases
    .sparse-switch
        -4 -> :make
        9 -> :made
    .end sparse-switch
.end method

.method static triple(I)I
    .locals 0
    mul-int/lit8 p0, p0, 3
    return p0
.end method

.method static grow(I)I
    .locals 0
    :again
    invoke-static {p0}, Lv1;->triple(I)I
    move-result p0
    if-gtz p0, :again
    return p0
.end method
