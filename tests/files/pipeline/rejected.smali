# test: reject
# The method that spoils a class is named.
.class LT;
.super Ljava/lang/Object;

.method static bad(I)Ljava/lang/Object;
    .registers 1
    return-object p0
.end method

.method static good(I)I
    .registers 1
    return p0
.end method
