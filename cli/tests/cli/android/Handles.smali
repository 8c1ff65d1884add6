# The DEX instructions that link through java.lang.invoke. No dexer at hand emits all of them.
.class public LHandles;
.super Ljava/lang/Object;

.method static link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;)Ljava/lang/invoke/CallSite;
    .registers 5
    new-instance v0, Ljava/lang/invoke/ConstantCallSite;
    invoke-direct {v0, p3}, Ljava/lang/invoke/ConstantCallSite;-><init>(Ljava/lang/invoke/MethodHandle;)V
    return-object v0
.end method

.method static print(I)V
    .registers 2
    sget-object v0, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v0, p0}, Ljava/io/PrintStream;->println(I)V
    return-void
.end method

.method public static main([Ljava/lang/String;)V
    .registers 5
    const-method-type v0, (IJ)Ljava/lang/String;
    sget-object v3, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v3, v0}, Ljava/io/PrintStream;->println(Ljava/lang/Object;)V

    const/4 v1, 6
    const/4 v2, 7
    const-method-handle v0, invoke-static@Ljava/lang/Math;->multiplyExact(II)I
    invoke-polymorphic {v0, v1, v1}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (II)I
    move-result v3
    invoke-static {v3}, LHandles;->print(I)V
    invoke-polymorphic/range {v0 .. v2}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, (II)I
    move-result v3
    invoke-static {v3}, LHandles;->print(I)V

    invoke-custom {v2, v1}, call_site_0("minus", (II)I, invoke-static@Ljava/lang/Math;->subtractExact(II)I)@LHandles;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;)Ljava/lang/invoke/CallSite;
    move-result v3
    invoke-static {v3}, LHandles;->print(I)V
    invoke-custom/range {v1 .. v2}, call_site_1("plus", (II)I, invoke-static@Ljava/lang/Math;->addExact(II)I)@LHandles;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;)Ljava/lang/invoke/CallSite;
    move-result v3
    invoke-static {v3}, LHandles;->print(I)V
    return-void
.end method
