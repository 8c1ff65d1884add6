//! What is made of `javac`'s output for `Sample.java`.

use std::process::Command;
use std::sync::LazyLock;

use oatmill_classpath::{Class, ClassPath, Jdk, Source};
use oatmill_frontends::build;
use oatmill_ir::{Arena, Function, Instruction, Op, verify};
use oatmill_model::{ClassName, Resolver};
use tempfile::TempDir;

static SAMPLE: LazyLock<ClassPath> = LazyLock::new(|| {
    let jdk = Jdk::find(None).unwrap().expect("a JDK is installed");
    let folder = TempDir::new().unwrap();
    let output = Command::new(jdk.home().join("bin/javac"))
        .args(["--enable-preview", "-source", &jdk.release().to_string(), "-d"])
        .arg(folder.path())
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/jvm/Sample.java"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let path = ClassPath::open(Some(jdk), &Source::split(folder.path()), &[]).unwrap();
    // Classes are read lazily, and the folder is about to go.
    assert!(path.inputs().all(|entry| entry.load().is_ok()));
    path
});

fn class(name: &str) -> &'static Class {
    SAMPLE.find(ClassName::plain(name)).unwrap().load().unwrap()
}

fn instructions<'a>(function: &Function<'a>) -> Vec<Instruction<'a>> {
    function.order.iter().flat_map(|&block| function.instructions(block)).copied().collect()
}

/// The operations that matter in a method, in order.
fn summary(class: &Class, method: &str) -> String {
    let arena = Arena::new();
    let method = class.methods().find(|candidate| candidate.name() == method).unwrap();
    let function = build(&arena, class, method).unwrap();
    verify(&function).unwrap();
    let words = instructions(&function).into_iter().filter_map(|inst| match inst.op {
        Op::Const(_) | Op::Move | Op::NullCheck | Op::MethodCheck(_) | Op::FieldCheck(_) => None,
        Op::Call(callee, _) => {
            let letters = callee.reference.ty.params().map(|param| param.text().0[0] as char);
            Some(format!("{}({})", callee.reference.name, letters.collect::<String>()))
        }
        Op::CallDynamic(ty) | Op::CallVariable(_, ty) => Some(format!("dynamic{ty}")),
        Op::String(text) => Some(format!("'{text}'")),
        Op::Get(field) => Some(format!(".{}", field.reference.name)),
        op => Some(op.opcode().name().into()),
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_method_has_the_operations_that_java_implies() {
    let expected = [
        ("<init>", "<init>() put publish_fence"),
        ("locked", "mirror monitor_enter array_length monitor_exit catch monitor_exit"),
        ("spin", "suspend_check binary"),
        ("capturing", "new put publish_fence"),
        ("shared", ".INSTANCE"),
        ("fresh", "new <init>() append(L) new <init>(L)"),
        ("polymorphic", "dynamic(Ljava/lang/invoke/MethodHandle;I)J"),
    ];
    for (method, operations) in expected {
        assert_eq!(summary(class("Sample"), method), operations, "{method}");
    }
    let concat = summary(class("Sample"), "concat");
    let appends =
        r"'ab' append(L) append(L) '\u0001\u0002' append(L) append(I) append(C) toString()";
    assert!(concat.ends_with(appends), "{concat}");
}

#[test]
fn a_record_compares_backward_and_hashes_forward() {
    let expected = [
        (
            "equals",
            "instance_of .label .label equals(LL) .isShown .isShown .y .y compare(FF) .x .x narrow",
        ),
        (
            "hashCode",
            ".x hashCode(J) binary binary .y hashCode(F) binary binary \
             .isShown hashCode(Z) binary binary .label hashCode(L) binary binary",
        ),
        (
            "toString",
            "mirror getSimpleName() new <init>() append(L) '[x=' append(L) .x append(J) \
             ', y=' append(L) .y append(F) ', isShown=' append(L) .isShown append(Z) \
             ', label=' append(L) .label append(L) append(C) toString()",
        ),
    ];
    for (method, operations) in expected {
        assert_eq!(summary(class("Sample$Point"), method), operations, "{method}");
    }
}

#[test]
fn a_pattern_switch_tests_its_labels_in_order() {
    let expected = [
        ("onType", "bounds_check instance_of instance_of"),
        ("onInteger", "bounds_check instance_of intValue() instance_of charValue() instance_of"),
        ("onEnum", "bounds_check instance_of name() 'RED' equals(L) instance_of instance_of"),
    ];
    for (method, operations) in expected {
        let actual = summary(class("Sample"), method);
        assert!(actual.contains(operations), "{method}: {actual}");
    }
}

#[test]
fn desugared_code_calls_only_what_the_jdk_has() {
    for entry in SAMPLE.inputs() {
        let class = entry.load().unwrap();
        for method in class.methods() {
            let (arena, resolver) = (Arena::new(), entry.resolver(method));
            for inst in instructions(&build(&arena, class, method).unwrap()) {
                let Op::Call(callee, _) = inst.op else { continue };
                let binding =
                    resolver.method(callee.reference, callee.kind, callee.names_interface);
                assert!(binding.is_some(), "{method:?} calls {}", callee.reference);
            }
        }
    }
}

#[test]
fn a_site_that_the_jdk_would_refuse_links_at_run_time() {
    let damages = [
        ("Sample", "concat", "ab\x01", "abc"),
        ("Sample", "concat", "ab\x01", "a\x02\x01"),
        ("Sample", "fresh", "makeConcatWithConstants", "makeConcatWithSomeOther"),
        ("Sample", "shared", "metafactory", "megafactory"),
        ("Sample", "onType", "typeSwitch", "enumSwitch"),
        ("Sample$Point", "toString", "x;y;", "x,y;"),
    ];
    for (name, method, from, to) in damages {
        let oatmill_classpath::Constants::Jvm(pool) = class(name).constants() else { panic!() };
        let mut bytes = pool.bytes().to_vec();
        let at = bytes.windows(from.len()).position(|text| text == from.as_bytes()).unwrap();
        bytes[at..at + to.len()].copy_from_slice(to.as_bytes());
        let actual = summary(&Class::parse(bytes).unwrap(), method);
        assert!(actual.contains("dynamic(") && !actual.contains("new"), "{method}: {actual}");
    }
}
