# test: compile --print-after SSATransform
# The load overwrites its own array's register, and the handler still returns the array.
.class LT;
.super Ljava/lang/Object;

.method static f([Ljava/lang/Object;I)Ljava/lang/Object;
    .registers 2
    :start
    aget-object p0, p0, p1
    :end
    .catchall {:start .. :end} :out
    :out
    return-object p0
.end method
