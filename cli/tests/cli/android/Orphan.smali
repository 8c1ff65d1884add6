.class public LOrphan;
.super LGone;

.method public static run()I
    .registers 1
    const/4 v0, 7
    return v0
.end method
