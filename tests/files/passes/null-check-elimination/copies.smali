# test: compile --print-after NullCheckElimination
# A copy shares its original's proof, which a register loses when it is assigned again.
.class LT;
.super Ljava/lang/Object;
.field next:LT;

.method static f(LT;)LT;
    .registers 2
    move-object v0, p0
    iput-object v0, p0, LT;->next:LT;
    iget-object v0, v0, LT;->next:LT;
    iget-object v0, v0, LT;->next:LT;
    return-object v0
.end method
