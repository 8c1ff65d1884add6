//! Linking: hierarchies, field offsets and vtables.

use std::fmt::Write;
use std::process::Command;

use oatmill_classpath::link::{LinkError, MAX_HEIGHT, Selection};
use oatmill_classpath::{ClassPath, Source};
use oatmill_model::layout::vtable_entry;
use oatmill_model::{ClassName, MethodType, Mutf8};

use crate::support::{Sandbox, class_file, in_memory, jdk, zip};

/// What a virtual call of `named.m()` runs on an instance of `receiver`.
fn dispatch<'a>(path: &'a ClassPath, named: &str, receiver: &str) -> Selection<'a> {
    let [named, receiver] = [named, receiver].map(|it| path.link(ClassName::plain(it)).unwrap());
    let ty = MethodType::parse(Mutf8(b"()V")).unwrap();
    let resolved = named.resolve_method(Mutf8(b"m"), ty).unwrap();
    receiver.vtable()[named.vtable_index(resolved).unwrap() as usize]
}

fn holder(selection: Selection<'_>) -> String {
    selection.method().unwrap().holder.class().name().to_string()
}

#[test]
fn fields_are_packed_with_references_together() {
    let sandbox = Sandbox::new();
    let source = "class A { byte a; static Object s; static long t; }
        class B extends A { long b; Object c; short d; int e; boolean f; int[] g; char h; }";
    sandbox.javac(&[("A", source)]);
    let path = sandbox.open_with_jdk("classes");
    let [a, b] = ["A", "B"].map(|name| path.link(ClassName::plain(name)).unwrap());
    let offsets: Vec<_> = b.class().fields().map(|field| b.field_offset(field)).collect();
    assert_eq!(offsets, [16, 24, 10, 12, 9, 28, 32]);
    assert_eq!((a.instance_size(), b.instance_size()), (16, 40));
    assert_eq!(b.instance_fields().references, 24..32);

    let (start, statics) = (vtable_entry(a.vtable_length()), a.static_fields());
    let [_, s, t] = [0, 1, 2].map(|index| a.field_offset(a.class().fields().nth(index).unwrap()));
    assert_eq!((s.min(t), t % 8, statics.end), (start, 0, start + 12));
    assert_eq!(statics.references, s..s + 4);
}

/// Every chain of four classes in two packages whose `m` is public or package-private. `javac`
/// refuses to narrow access, so each method gets its name only in the class file.
#[test]
fn vtables_override_as_java_does() {
    const LEVELS: usize = 4;
    let sandbox = Sandbox::new();
    let (mut sources, mut calls, mut pairs) = (Vec::new(), String::new(), Vec::new());
    let mut chains = vec![vec!["java/lang/Object".to_owned()]];
    for level in 0..LEVELS {
        let variants = [("p", "public"), ("p", ""), ("q", "public"), ("q", "")];
        for chain in std::mem::take(&mut chains) {
            for (package, access) in variants.into_iter().take(if level == 0 { 2 } else { 4 }) {
                let (class, parent) =
                    (format!("C{}", sources.len()), chain[level].replace('/', "."));
                let name = format!("{package}/{class}");
                let source = format!(
                    r#"package {package}; public class {class} extends {parent} {{
                        {access} void {level_name}() {{ System.out.println("{name}"); }}
                        public static void call({class} it) {{ it.{level_name}(); }} }}"#,
                    level_name = char::from(b'w' + level as u8)
                );
                sources.push((name.clone(), source));
                let chain = [chain.clone(), vec![name.clone()]].concat();
                for named in &chain[1..] {
                    writeln!(calls, "{named}.call(new {name}());").unwrap();
                    pairs.push((named.clone(), name.clone()));
                }
                chains.push(chain);
            }
        }
    }
    let calls = calls.replace('/', ".");
    let main = format!("public class Main {{ public static void main(String[] a) {{ {calls} }} }}");
    let all = sources.iter().map(|(name, source)| (&**name, &**source)).chain([("Main", &*main)]);
    sandbox.javac(&all.collect::<Vec<_>>());
    for (name, _) in &sources {
        let file = format!("classes/{name}.class");
        let mut bytes = sandbox.read(&file);
        let name = bytes.windows(4).position(|it| matches!(it, [1, 0, 1, b'w'..=b'z'])).unwrap();
        bytes[name + 3] = b'm';
        sandbox.write(&file, bytes);
    }
    let expected = sandbox.run(Command::new("java").args(["-cp", "classes", "Main"]));
    let path = sandbox.open_with_jdk("classes");
    assert_eq!(expected.lines().count(), pairs.len());
    for ((named, receiver), expected) in pairs.iter().zip(expected.lines()) {
        assert_eq!(holder(dispatch(&path, named, receiver)), expected, "{named} on {receiver}");
    }
}

/// The smali of a class from `FLAGS NAME [SUPERCLASS [INTERFACE]...] [: FLAGS OF m]`.
fn declare(summary: &str) -> String {
    let (class, method) = summary.split_once(" : ").unwrap_or((summary, ""));
    let (flags, names): (Vec<_>, Vec<_>) =
        class.split(' ').partition(|word| word.chars().all(char::is_lowercase));
    let superclass = names.get(1).filter(|&&name| name != "-").unwrap_or(&"java/lang/Object");
    let mut text = format!(".class {} L{};\n.super L{superclass};\n", flags.join(" "), names[0]);
    names.iter().skip(2).for_each(|name| writeln!(text, ".implements L{name};").unwrap());
    if !method.is_empty() {
        let body = if method.contains("abstract") { "" } else { ".registers 1\nreturn-void\n" };
        writeln!(text, ".method {method} m()V\n{body}.end method").unwrap();
    }
    text
}

#[test]
fn interface_methods_get_entries_that_subclasses_share() {
    let sandbox = Sandbox::new();
    let classes = [
        "interface abstract Plain : public abstract",
        "interface abstract General - Plain : public",
        "interface abstract Special - General : public",
        "interface abstract Rival : public",
        "interface abstract Withdrawn - General : public abstract",
        "abstract Base - Plain",
        "A Base General",
        "B A Special Plain",
        "C B Rival",
        "D C : public",
        "E A Withdrawn",
        "F A : private",
    ];
    sandbox.smali("a.dex", &classes.map(declare));
    let path = sandbox.open_with_jdk("a.dex");
    let holders = ["A", "B", "D", "F"].map(|receiver| holder(dispatch(&path, "Base", receiver)));
    assert_eq!(holders, ["General", "Special", "D", "General"]);
    assert!(matches!(dispatch(&path, "Base", "Base"), Selection::Absent));
    assert!(matches!(dispatch(&path, "Base", "E"), Selection::Absent));
    assert!(matches!(dispatch(&path, "A", "C"), Selection::Ambiguous));
    let length = |name| path.link(ClassName::plain(name)).unwrap().vtable_length();
    assert_eq!(length("D"), length("java/lang/Object") + 1);
}

#[test]
fn illegal_hierarchies_do_not_link() {
    let sandbox = Sandbox::new();
    let cases = [
        ("A java/lang/String", "A cannot extend java.lang.String, which is final"),
        ("B java/lang/Runnable", "B cannot extend java.lang.Runnable, which is an interface"),
        ("C - java/lang/Thread", "C cannot implement java.lang.Thread, which is not an interface"),
        ("D - java/lang/constant/ClassDesc", "which is sealed"),
        ("E java/util/RegularEnumSet", "which is not accessible"),
        ("F sun/net/www/MessageHeader", "which is not accessible"),
        ("G Fixed : public", "class G overrides final method Fixed.m()V"),
        ("H p/Absent p/Gone", "class p.Absent is missing"),
        ("I H", "class p.Absent is missing"),
    ];
    let sources = cases.iter().map(|case| case.0).chain(["Fixed : public final"]);
    sandbox.smali("a.dex", &sources.map(declare).collect::<Vec<_>>());
    let path = sandbox.open_with_jdk("a.dex");
    for (summary, message) in cases {
        let error = path.link(ClassName::plain(&summary[..1])).unwrap_err().to_string();
        assert!(error.ends_with(message), "{error}");
    }
    assert_eq!(Vec::from_iter(path.missing_classes().into_keys()), ["p.Absent", "p.Gone"]);
}

/// Classes `0` to `length - 1`, each extending the next, and the last extending `top`.
fn chain(length: u32, top: &str) -> [Source; 1] {
    let class = |number: u32| {
        let superclass = if number + 1 == length { top.into() } else { (number + 1).to_string() };
        (format!("{number}.class"), class_file(&number.to_string(), &superclass))
    };
    [in_memory(zip(&(0..length).map(class).collect::<Vec<_>>()))]
}

#[test]
fn depth_is_limited_and_needs_no_stack() {
    const LENGTH: u32 = 20_000;
    let path = ClassPath::open(Some(jdk()), &chain(LENGTH, "java/lang/Object"), &[]).unwrap();
    let depth = |number: u32| path.link(ClassName::plain(&number.to_string())).map(|it| it.depth());
    assert_eq!(depth(0), Err(LinkError::TooLarge));
    assert_eq!(depth(LENGTH - MAX_HEIGHT - 1), Err(LinkError::TooLarge));
    assert_eq!(depth(LENGTH - MAX_HEIGHT), Ok(MAX_HEIGHT));
}

#[test]
fn threads_that_enter_a_cycle_anywhere_agree() {
    let path = &ClassPath::open(None, &chain(1000, "0"), &[]).unwrap();
    std::thread::scope(|scope| {
        for input in path.inputs().step_by(100) {
            scope.spawn(move || assert_eq!(path.link(input.name()), Err(LinkError::Circular)));
        }
    });
}
