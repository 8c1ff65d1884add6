.class public LSmuggler;
.super Ljava/lang/Object;

.field public static count:I
.field public static gone:LGone;

.method public constructor <init>()V
    .registers 1
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method public static run()I
    .registers 1
    const/4 v0, 7
    return v0
.end method

.method public static take(LGone;)I
    .registers 2
    const/4 v0, 1
    return v0
.end method

.method static pass(Ljava/lang/Object;)I
    .registers 2
    invoke-static {p0}, LSmuggler;->take(LGone;)I
    move-result v0
    return v0
.end method

.method public static passNull()I
    .registers 1
    const/4 v0, 0
    invoke-static {v0}, LSmuggler;->pass(Ljava/lang/Object;)I
    move-result v0
    return v0
.end method

.method public static passObject()I
    .registers 1
    const-string v0, "text"
    invoke-static {v0}, LSmuggler;->pass(Ljava/lang/Object;)I
    move-result v0
    return v0
.end method

.method public static catchPassing()I
    .registers 1
    const-string v0, "text"
    :from
    invoke-static {v0}, LSmuggler;->take(LGone;)I
    :to
    .catch Ljava/lang/NoClassDefFoundError; {:from .. :to} :caught
    move-result v0
    return v0
    :caught
    const/4 v0, 2
    return v0
.end method

.method public static storeObject()V
    .registers 1
    const-string v0, "text"
    sput-object v0, LSmuggler;->gone:LGone;
    return-void
.end method

.method public own()V
    .registers 1
    return-void
.end method

.method public static callAbsentSuper()V
    .registers 1
    new-instance v0, LSmuggler;
    invoke-direct {v0}, LSmuggler;-><init>()V
    invoke-super {v0}, Ljava/lang/Object;->absent()V
    return-void
.end method

.method public static callOwnAsSuper()V
    .registers 1
    new-instance v0, LSmuggler;
    invoke-direct {v0}, LSmuggler;-><init>()V
    invoke-super {v0}, LSmuggler;->own()V
    return-void
.end method

.method public static readPrivate()I
    .registers 1
    sget v0, LSkewed;->secret:I
    return v0
.end method
