# test: compile --print-after Resolve
# A missing class and a private field keep their checks. The call to String loses its own.
.class LT;
.super Ljava/lang/Object;

.method static f(LMissing;Ljava/lang/String;)I
    .registers 3
    invoke-virtual {p0}, LMissing;->run()V
    invoke-virtual {p1}, Ljava/lang/String;->length()I
    iget v0, p1, Ljava/lang/String;->hash:I
    return v0
.end method
