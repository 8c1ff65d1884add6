//! What the resolver answers on behalf of a running method.

use std::sync::LazyLock;

use oatmill_classpath::{ClassPath, MethodResolver};
use oatmill_model::CallKind::{self, Interface, Special, Static, Super, Virtual};
use oatmill_model::FieldAccess::{self, Get, GetStatic, Put, PutStatic};
use oatmill_model::{
    ClassName, FieldRef, FieldType, MethodBinding, MethodRef, MethodType, Mutf8, Resolver,
};

use crate::support::{Sandbox, in_memory, jdk, zip};

const BASE: &str = "package p;
    public class Base {
        public static int shared = Integer.getInteger(\"\");
        public int open, clash; protected int guarded; int near; private int own;
        protected static int guardedStatic;
        public void open() {} protected void guarded() {} void near() {} private void own() {}
        public final void fixed() {} public static void helper() {}
        public class Inner { void run() {} }
    }
    class Neighbour { void run() {} }";
const SUB: &str = "package q;
    public class Sub extends Middle implements Face {
        final int once; static final Object ONCE = null; volatile long counter; private int own;
        Sub() { once = 1; }
        public void open() {} static void start() {}
        Runnable run() { return () -> own++; }
    }
    class Middle extends p.Base { public void open() {} }
    class Sibling extends p.Base { void run() {} }
    final class Leaf extends Middle implements Face {}
    abstract class Shape { abstract void draw(); protected void finalize() {} }
    class Square extends Shape { void draw() {} void run() { super.toString(); } }
    class Mortal { protected void finalize() { toString(); } }
    interface Face { Object clash = new Object(); default void face() {} static void helper2() {} }
    interface Constants { int clash = Integer.getInteger(\"\"); }
    class Clashing extends p.Base implements Constants {}
    class Gone {} class Orphan extends Gone { int own; void run() {} }";
const DEX: &str = ".class Lq/Dex;\n.super Lq/Middle;\n.implements Lq/Face;
    .field final once:I
    .method public open()V\n.registers 1\nreturn-void\n.end method
    .method private own()V\n.registers 1\nreturn-void\n.end method";

static PATH: LazyLock<ClassPath> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.javac(&[("Base", BASE), ("Sub", SUB)]);
    let mut entries = vec![("classes.dex".to_owned(), sandbox.smali("a.dex", &[DEX]))];
    for input in sandbox.open("classes").inputs().filter(|input| input.name().0 != "q/Gone") {
        let file = format!("{}.class", input.name());
        entries.push((file.clone(), sandbox.read(&format!("classes/{file}"))));
    }
    ClassPath::open(Some(jdk()), &[in_memory(zip(&entries))], &[]).unwrap()
});

/// The resolver of `CLASS.METHOD`.
fn within(method: &str) -> MethodResolver<'static> {
    let (class, name) = method.split_once('.').unwrap();
    let entry = PATH.find(ClassName::plain(class)).unwrap();
    entry.resolver(entry.load().unwrap().methods().find(|method| method.name() == name).unwrap())
}

/// The holder that `CLASS.NAME[:TYPE]` binds to, or nothing.
fn field(resolver: MethodResolver<'_>, field: &str, access: FieldAccess) -> String {
    let binding = resolver.field(field_ref(field), access);
    binding.map(|binding| binding.holder.to_string()).unwrap_or_default()
}

fn field_ref(field: &str) -> FieldRef<'_> {
    let (class, member) = field.split_once('.').unwrap();
    let (name, ty) = member.split_once(':').unwrap_or((member, "I"));
    let ty = FieldType::parse(Mutf8::plain(ty)).unwrap();
    FieldRef { class: ClassName::plain(class), name: Mutf8::plain(name), ty }
}

/// How `CLASS.NAME[DESCRIPTOR]` binds: a direct callee's holder, the way of dispatch, or nothing.
fn call(resolver: MethodResolver<'_>, method: &str, kind: CallKind) -> String {
    match resolver.method(method_ref(method), kind, None) {
        Some(MethodBinding::Direct(holder)) => holder.to_string(),
        Some(MethodBinding::Vtable(_)) => "vtable".into(),
        Some(MethodBinding::Interface) => "interface".into(),
        None => String::new(),
    }
}

fn method_ref(method: &str) -> MethodRef<'_> {
    let (class, member) = method.split_once('.').unwrap();
    let (name, ty) = member.find('(').map_or((member, "()V"), |at| member.split_at(at));
    let ty = MethodType::parse(Mutf8::plain(ty)).unwrap();
    MethodRef { class: ClassName::plain(class), name: Mutf8::plain(name), ty }
}

#[test]
fn fields() {
    for (running, reference, access, expected) in [
        ("q/Sub.run", "q/Sub.open", Put, "p/Base"),
        ("q/Sub.run", "q/Sub.open", GetStatic, ""),
        ("q/Sub.run", "q/Sub.open:J", Get, ""),
        ("q/Sub.run", "q/Sub.shared", PutStatic, "p/Base"),
        ("q/Sub.run", "q/Clashing.clash", GetStatic, "q/Constants"),
        ("q/Sub.run", "[I.length", Get, ""),
        // Protected.
        ("q/Sub.run", "p/Base.guarded", Get, "p/Base"),
        ("q/Sub.run", "q/Sibling.guarded", Get, ""),
        ("q/Sub.run", "q/Sibling.guardedStatic", GetStatic, "p/Base"),
        ("q/Square.run", "p/Base.guardedStatic", GetStatic, ""),
        ("p/Neighbour.run", "p/Base.guarded", Get, "p/Base"),
        // Package-private and private.
        ("p/Neighbour.run", "q/Sub.near", Get, "p/Base"),
        ("p/Neighbour.run", "q/Middle.open", Get, ""),
        ("q/Sub.run", "p/Base.near", Get, ""),
        ("p/Base$Inner.run", "p/Base.own", Put, "p/Base"),
        ("p/Neighbour.run", "p/Base.own", Get, ""),
        // Final.
        ("q/Sub.<init>", "q/Sub.once", Put, "q/Sub"),
        ("q/Sub.run", "q/Sub.once", Put, ""),
        ("q/Sibling.<init>", "q/Sub.once", Put, ""),
        ("q/Sub.<clinit>", "q/Sub.ONCE:Ljava/lang/Object;", PutStatic, "q/Sub"),
        ("q/Dex.open", "q/Dex.once", Put, "q/Dex"),
        // A missing ancestor.
        ("q/Orphan.run", "q/Orphan.own", Get, ""),
        ("q/Orphan.run", "p/Base.open", Get, "p/Base"),
    ] {
        let bound = field(within(running), reference, access);
        assert_eq!(bound, expected, "{access:?} {reference} in {running}");
    }
    assert!(PATH.missing_classes().contains_key("q.Gone"));
}

#[test]
fn fields_that_change_unseen_count_as_volatile() {
    let resolver = within("java/lang/ref/Reference.get");
    let is_volatile = |field, access| resolver.field(field_ref(field), access).unwrap().is_volatile;
    assert!(is_volatile("java/lang/ref/WeakReference.referent:Ljava/lang/Object;", Get));
    assert!(is_volatile("java/lang/System.out:Ljava/io/PrintStream;", GetStatic));
    assert!(!is_volatile("java/lang/Integer.MAX_VALUE", GetStatic));
    assert!(within("q/Sub.run").field(field_ref("q/Sub.counter:J"), Get).unwrap().is_volatile);
}

#[test]
fn calls() {
    const INVOKE: &str =
        "java/lang/invoke/MethodHandle.invoke([Ljava/lang/Object;)Ljava/lang/Object;";
    const UNSAFE: &str = "jdk/internal/misc/Unsafe.getUnsafe()Ljdk/internal/misc/Unsafe;";
    for (running, reference, kind, expected) in [
        ("q/Sub.run", "q/Sub.helper", Static, "p/Base"),
        ("q/Sub.run", "q/Sub.helper", Virtual, ""),
        ("q/Sub.run", "q/Sub.open", Static, ""),
        ("q/Sub.run", "q/Face.helper2", Static, "q/Face"),
        ("q/Sub.run", "q/Sub.helper2", Static, ""),
        ("q/Sub.run", "q/Sub.<clinit>", Static, ""),
        // Dispatch, and where it is needless.
        ("q/Sub.run", "q/Sub.open", Virtual, "vtable"),
        ("q/Sub.run", "q/Sub.face", Virtual, "vtable"),
        ("q/Sub.run", "q/Shape.draw", Virtual, "vtable"),
        ("q/Sub.run", "q/Sub.fixed", Virtual, "p/Base"),
        ("q/Sub.run", "q/Leaf.open", Virtual, "q/Middle"),
        ("q/Sub.run", "q/Leaf.face", Virtual, "q/Face"),
        ("p/Base$Inner.run", "p/Base.own", Virtual, "p/Base"),
        ("q/Sub.run", "q/Face.face", Interface, "interface"),
        ("q/Sub.run", "q/Face.hashCode()I", Interface, "interface"),
        ("q/Sub.run", "q/Face.finalize", Interface, ""),
        ("q/Sub.run", "q/Face.face", Virtual, ""),
        ("q/Sub.run", "q/Sub.face", Interface, ""),
        ("q/Sub.run", INVOKE, Virtual, ""),
        // Arrays.
        ("q/Sub.run", "[I.clone()Ljava/lang/Object;", Virtual, "java/lang/Object"),
        ("q/Sub.run", "[[Lq/Sub;.hashCode()I", Virtual, "java/lang/Object"),
        ("q/Sub.run", "[I.finalize", Virtual, ""),
        ("q/Sub.run", "[Lq/Gone;.clone()Ljava/lang/Object;", Virtual, ""),
        // invokespecial searches from the direct superclass, whichever is named.
        ("q/Sub.run", "p/Base.open", Special, "q/Middle"),
        ("q/Sub.run", "q/Sub.open", Special, "q/Sub"),
        ("q/Sub.run", "q/Face.face", Special, "q/Face"),
        ("q/Sub.run", "q/Sibling.run", Special, ""),
        ("q/Square.run", "q/Shape.draw", Special, ""),
        ("q/Sub.run", "p/Base.<init>", Special, "p/Base"),
        ("q/Sub.run", "p/Base.<init>", Virtual, ""),
        ("q/Sub.run", "q/Dex.<init>", Special, ""),
        // DEX.
        ("q/Dex.open", "q/Dex.<init>", Special, "q/Middle"),
        ("q/Dex.open", "q/Dex.own", Special, "q/Dex"),
        ("q/Dex.open", "q/Dex.open", Special, ""),
        ("q/Dex.open", "q/Dex.open", Super, "q/Middle"),
        ("q/Dex.open", "p/Base.open", Super, "q/Middle"),
        ("q/Dex.open", "q/Face.face", Super, "q/Face"),
        ("q/Dex.open", "q/Dex.own", Super, ""),
        // Modules.
        ("q/Sub.run", UNSAFE, Static, ""),
        ("java/lang/String.length", UNSAFE, Static, "jdk/internal/misc/Unsafe"),
        ("java/lang/String.length", "p/Base.helper", Static, ""),
    ] {
        let bound = call(within(running), reference, kind);
        assert_eq!(bound, expected, "{kind:?} {reference} in {running}");
    }
    let tagged =
        |tag| within("q/Sub.run").method(method_ref("q/Face.helper2"), Static, Some(tag)).is_some();
    assert!(tagged(true) && !tagged(false));
}

#[test]
fn classes() {
    let resolver = within("q/Sub.run");
    for (name, expected) in [
        ("java/lang/Object", Some((Some(0), false, Some(8)))),
        ("q/Leaf", Some((Some(3), true, Some(32)))),
        ("q/Square", Some((Some(2), false, Some(8)))),
        ("q/Shape", Some((Some(1), false, None))),
        ("q/Mortal", Some((Some(1), false, None))),
        ("java/lang/Class", Some((Some(1), true, None))),
        ("q/Face", Some((None, false, None))),
        ("[[I", Some((None, true, None))),
        ("[Lq/Leaf;", Some((None, true, None))),
        ("[Lq/Sub;", Some((None, false, None))),
        ("[Lp/Neighbour;", None),
        ("q/Orphan", None),
    ] {
        let binding = resolver.class(ClassName::plain(name));
        assert_eq!(binding.map(|it| (it.depth, it.is_exact, it.instance_size)), expected, "{name}");
    }
}

#[test]
fn subtypes() {
    let resolver = within("q/Sub.run");
    for (sub, sup, expected) in [
        ("q/Sub", "p/Base", true),
        ("q/Sub", "q/Face", true),
        ("p/Base", "q/Sub", false),
        ("q/Sibling", "q/Middle", false),
        ("[[Lq/Sub;", "[[Lq/Face;", true),
        ("[[I", "[Ljava/lang/Cloneable;", true),
        ("[I", "[Ljava/lang/Object;", false),
        ("[I", "[J", false),
        ("q/Gone", "java/lang/Object", true),
        ("q/Orphan", "q/Gone", false),
    ] {
        let answer = resolver.is_subtype(ClassName::plain(sub), ClassName::plain(sup));
        assert_eq!(answer, expected, "{sub} {sup}");
    }
}

#[test]
fn initialisation() {
    for (running, class, expected) in [
        ("q/Sub.start", "q/Sub", true),
        ("q/Sub.start", "p/Base", false),
        ("q/Sub.<init>", "p/Base", false),
        ("q/Sub.<init>", "q/Sub", false),
        ("q/Leaf.<init>", "q/Leaf", true),
        ("q/Square.<init>", "q/Square", true),
        ("q/Square.<init>", "q/Shape", true),
        ("q/Sub.run", "q/Sub", false),
        ("q/Sub.start", "q/Face", false),
        ("q/Sub.start", "q/Sibling", false),
        ("q/Orphan.<init>", "q/Orphan", false),
        ("q/Orphan.<init>", "q/Gone", false),
    ] {
        let answer = within(running).is_initialized(ClassName::plain(class));
        assert_eq!(answer, expected, "{class} in {running}");
    }
}

#[test]
fn a_hidden_class_has_the_rights_of_its_host() {
    let entry = PATH.find(ClassName::plain("q/Sub")).unwrap();
    let hidden = &entry.load().unwrap().hidden_classes()[0];
    let (host, lambda) = (within("q/Sub.run"), entry.resolver(hidden.method(0)));
    assert!(host.class(hidden.name()).unwrap().instance_size.is_some());
    assert!(host.field(hidden.fields().next().unwrap().reference(), Put).is_some());
    assert!(host.is_subtype(hidden.name(), ClassName::plain("java/lang/Runnable")));
    for kind in [Virtual, Special] {
        assert_eq!(call(lambda, "q/Sub.lambda$run$0", kind), "q/Sub");
    }
    assert_eq!(call(lambda, "p/Base.guarded", Virtual), "vtable");
    assert_eq!(within("q/Sibling.run").class(hidden.name()), None);
    assert_eq!(PATH.link(hidden.name()).unwrap().class().name(), hidden.name());
}
