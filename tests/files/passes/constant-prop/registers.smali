# test: compile --print-after ConstantProp
.class LT;
.super Ljava/lang/Object;

# One zero is an int for the switch and null for the call, which must throw.
.method static zero()I
    .registers 1
    const/4 v0, 0
    packed-switch v0, :table
    return v0
    :call
    invoke-virtual {v0}, Ljava/lang/String;->length()I
    move-result v0
    return v0
    :table
    .packed-switch 0
        :call
    .end packed-switch
.end method

# The literal divisor needs no check, and the parameter keeps its own.
.method static divide(I)I
    .registers 2
    div-int/lit8 v0, p0, 7
    div-int v0, v0, p0
    return v0
.end method
