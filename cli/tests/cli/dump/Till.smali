.class LTill;
.super Ljava/lang/Object;

.method static share(LTill;[I)I
    .registers 3
    .line 15
    :start
    invoke-virtual {p0}, Ljava/lang/Object;->hashCode()I
    :end
    .catch Ljava/lang/IllegalStateException; {:start .. :end} :handler
    move-result v0
    return v0

    :handler
    .line 16
    move-exception v0
    .line 17
    array-length v0, p1
    return v0
.end method
