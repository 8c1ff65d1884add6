//! What the class model says of well-formed class files and DEX.

use oatmill_classpath::dex::DexFile;
use oatmill_classpath::{AccessFlags, Class, Code, Constant, Constants, HandleKind};
use oatmill_model::{ClassName, Mutf8};

use crate::support::Sandbox;

pub(crate) const JAVA: &str = r#"
    public sealed class Rich implements Runnable {
        static final String TEXT = "\0\ud800";
        static final double REAL = -1.5;
        static final long WIDE = 1L << 40;
        private volatile int count;
        static final class Inner extends Rich {}
        public synchronized void run() {
            try { new Thread(() -> count++).start(); } catch (Error error) {} finally { count--; }
        }
        native void outside();
    }"#;

pub(crate) const SMALI: &str = r#"
    .class public LRich;
    .super Ljava/lang/Object;
    .source "Rich.java"
    .implements Ljava/lang/Runnable;
    .annotation system Ldalvik/annotation/NestMembers;
        classes = { LRich$Inner; }
    .end annotation
    .field static a:S = -2s
    .field static b:C = '\uffff'
    .field static c:F = 2.0f
    .field static d:D = -1.5
    .field static e:Ljava/lang/String; = "\u0000\ud800"
    .field private volatile count:I
    .method public declared-synchronized run(J[I)V
        .registers 6
        :start
        invoke-custom {}, call_site_0("go", ()V, 7, I, (I)J)@LRich;->boot(Ljava/lang/Object;)V
        :end
        .catch Ljava/lang/Error; {:start .. :end} :end
        .catchall {:start .. :end} :all
        return-void
        :all
        return-void
    .end method
    "#;

const TEXT: Constant<'_> = Constant::String(Mutf8(b"\xc0\x80\xed\xa0\x80"));
const REAL: Constant<'_> = Constant::Double((-1.5_f64).to_bits());

fn initial_values(class: &Class) -> Vec<Constant<'_>> {
    class.fields().filter_map(|field| field.initial_value().unwrap()).collect()
}

fn assert_is_rich(class: &Class) {
    assert_eq!((class.name().0, class.superclass()), (Mutf8(b"Rich"), Some(ClassName::OBJECT)));
    assert!(class.interfaces().eq([ClassName::plain("java/lang/Runnable")]));
    assert!(class.nest_members().eq([ClassName::plain("Rich$Inner")]));
    assert_eq!(class.source_file().unwrap(), "Rich.java");
    let count = class.fields().last().unwrap();
    assert_eq!(count.reference().to_string(), "Rich.count:I");
    assert_eq!(count.flags(), AccessFlags::PRIVATE | AccessFlags::VOLATILE);
}

#[test]
fn a_class_file() {
    let sandbox = Sandbox::new();
    sandbox.javac(&[("Rich", JAVA)]);
    let class = Class::parse(sandbox.read("classes/Rich.class")).unwrap();
    assert_is_rich(&class);
    assert_eq!(initial_values(&class), [TEXT, REAL, Constant::Long(1 << 40)]);
    assert!(class.permitted_subclasses().unwrap().eq(class.nest_members()));
    assert!(class.attributes().get("InnerClasses").is_some());
    let inner = Class::parse(sandbox.read("classes/Rich$Inner.class")).unwrap();
    assert_eq!(inner.nest_host(), Some(class.name()));

    let method = |name| class.methods().find(|method| method.name() == name).unwrap();
    assert!(method("outside").code().unwrap().is_none());
    let Some(Code::Jvm(code)) = method("run").code().unwrap() else { panic!("it has code") };
    let caught: Vec<_> = code.handlers().map(|handler| handler.unwrap().class).collect();
    assert_eq!(caught, [Some(ClassName::plain("java/lang/Error")), None]);
    assert_eq!((code.max_stack, code.max_locals, code.pool.version()), (3, 3, 61));

    let site = code.pool.call_site(code.pool.call_site_indices().next().unwrap()).unwrap();
    assert_eq!(format!("{}{}", site.name, site.ty), "run(LRich;)Ljava/lang/Runnable;");
    assert_eq!(site.bootstrap.handle.method().unwrap().name, "metafactory");
    let Constant::MethodHandle(body) = site.bootstrap.arguments[1] else { panic!("{site:?}") };
    assert_eq!(body.method().unwrap().to_string(), "Rich.lambda$run$0()V");
}

#[test]
fn a_dex_file() {
    let files = DexFile::parse(Sandbox::new().smali("rich.dex", &[SMALI])).unwrap();
    let class = files[0].class(0).unwrap();
    assert_is_rich(&class);
    let narrow = [Constant::Int(-2), Constant::Int(0xffff), Constant::Float(2_f32.to_bits())];
    assert_eq!(initial_values(&class), [&narrow[..], &[REAL, TEXT]].concat());

    let method = class.method(0);
    assert_eq!(method.reference().to_string(), "Rich.run(J[I)V");
    assert_eq!(method.flags(), AccessFlags::PUBLIC | AccessFlags::DECLARED_SYNCHRONIZED);
    let Some(Code::Dex(code)) = method.code().unwrap() else { panic!("it has code") };
    assert_eq!((code.registers, code.ins, code.units.len(), code.unit(3)), (6, 4, 5, Some(0x0e)));
    let range = code.tries().next().unwrap();
    assert_eq!((range.start, range.end), (0, 3));
    let catches = code.catches(range).unwrap().map(Result::unwrap).map(|it| (it.class, it.handler));
    assert!(catches.eq([(Some(ClassName::plain("java/lang/Error")), 3), (None, 4)]));

    let Constants::Dex(file) = class.constants() else { panic!("it is from DEX") };
    let site = file.call_site(0).unwrap();
    assert_eq!((file.version(), site.name), (39, Mutf8(b"go")));
    assert_eq!(site.bootstrap.handle.kind, HandleKind::InvokeStatic);
    assert_eq!(site.bootstrap.arguments[..2], [Constant::Int(7), Constant::PrimitiveClass(b'I')]);
    assert!(matches!(site.bootstrap.arguments[2], Constant::MethodType(ty) if ty.text() == "(I)J"));
}
