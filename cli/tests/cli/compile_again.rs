//! Compiling again after a change, which reuses code and must give the bytes of a cold compile.

use std::fs;

use oatmill_model::ClassName;
use oatmill_tests::compile_sources;

use crate::sandbox::{Run, Sandbox, kept_cache};

const PROGRAM: &str = "
    class Base { /* field */ int size; int size() { return size; } }
    class Box extends Base { int weight; static final int[] LIMITS = {1}; }
    interface Shape { int sides(); }
    class Square implements Shape { public int sides() { return 4; } }
    class Tool { static int twice(int x) { return 2 * x; } /* method */ }
    class Outer { private int secret; class Inner { int peek() { return secret; } } }
    class Spare { int part; }
    class Mortal { protected void finalize() { /* finalizer */ } }
    class Heir extends Mortal {}
    /* class */
    class User {
        static String greet() { return \"hello\"; }
        static int weigh(Box box) { return box.weight; }
        static void fill(Box box) { while (box.size() > 0) {} }
        static void count(Shape shape) { while (shape.sides() > 0) {} }
        static int scale(int x) { return Tool.twice(x) + 1; }
        static int grow(int x) { while (x < 9) x = scale(x); return x; }
        static int part(Spare spare) { return spare.part; }
        public static void main(String[] words) { System.out.println(scale(5)); }
        static Object heir() { return new Heir(); }
        static Runnable later(Box box) { return () -> box.weight++; }
    }";

/// What changes, and the text before and after.
const CHANGES: [(&str, &str, &str); 9] = [
    ("a body", "\"hello\"", "\"good\" + Tool.class"),
    ("an inlined body", "2 * x", "3 * x"),
    ("lines", "/* field */", "\n\n"),
    ("a superclass's fields", "/* field */", "long first;"),
    ("a field's flags", "int weight;", "volatile int weight;"),
    ("an override", "/* class */", "class Bag extends Box { int size() { return 0; } }"),
    ("an implementation", "/* method */", "static Shape none() { return () -> 0; }"),
    ("an initialiser", "/* method */", "static { System.gc(); }"),
    ("an inherited finaliser", "/* finalizer */", "System.gc();"),
];

/// Enough bytecode to be worth a store, in so many methods.
const BALLAST_METHODS: usize = 60;

/// The sandbox has the classes of each source in `versions/N`.
fn with_versions(sources: impl Iterator<Item = String>) -> Sandbox {
    let sandbox = Sandbox::new();
    let method = |index| format!("static void m{index}(int x) {{ {} }}", "x++;".repeat(100));
    let ballast: String = (0..BALLAST_METHODS).map(method).collect();
    let write = |(index, source)| {
        let name = format!("sources/{index}/User.java");
        sandbox.write(&name, format!("class Ballast {{ {ballast} }}\n{source}"));
        sandbox.path(name)
    };
    let files: Vec<_> = sources.enumerate().map(write).collect();
    for made in compile_sources(&files, &sandbox.path("versions")) {
        made.unwrap();
    }
    sandbox
}

fn install(sandbox: &Sandbox, version: usize) {
    fs::remove_dir_all(sandbox.path("app")).unwrap();
    for name in sandbox.list(format!("versions/{version}")) {
        sandbox.write(&format!("app/{name}"), sandbox.read(&format!("versions/{version}/{name}")));
    }
}

/// Compiles with reuse and without, and returns how many methods there are and how many were reused.
#[track_caller]
fn compile_again(sandbox: &Sandbox, flags: &str, what: &str) -> (usize, usize) {
    let again = sandbox.run(&format!("compile app -o again.oat {flags}"), 0).stderr;
    let cold = sandbox.run(&format!("compile app -o cold.oat --no-reuse {flags}"), 0).stderr;
    assert!(sandbox.read("again.oat") == sandbox.read("cold.oat"), "after a change of {what}");
    let number_before = |text: &str, words| {
        let (start, _) = text.split_once(words)?;
        start.rsplit(' ').next()?.parse().ok()
    };
    let [methods, same] = [&cold, &again].map(|text| number_before(text, " methods").unwrap());
    assert_eq!((methods, number_before(&cold, " of them reused")), (same, None));
    (methods, number_before(&again, " of them reused").unwrap_or(0))
}

fn store(sandbox: &Sandbox) -> String {
    let folder = format!("cache/{}", sandbox.list("cache")[0]);
    let name = sandbox.list(&folder).into_iter().find(|name| name.ends_with(".reuse"));
    format!("{folder}/{}", name.unwrap())
}

#[test]
fn quick_code_is_reused_for_all_but_the_changed_class() {
    let sandbox =
        with_versions([PROGRAM.to_owned(), PROGRAM.replace("2 * x", "3 * x")].into_iter());
    install(&sandbox, 0);
    compile_again(&sandbox, "--opt quick", "nothing");
    install(&sandbox, 1);
    let (methods, reused) = compile_again(&sandbox, "--opt quick", "a body");
    assert_eq!(methods - reused, 2, "the method and its class's constructor");
}

#[test]
fn each_kind_of_change_gives_the_bytes_of_a_cold_compile() {
    let changed = CHANGES.iter().map(|(_, before, after)| PROGRAM.replace(before, after));
    let sandbox = with_versions([PROGRAM.to_owned()].into_iter().chain(changed));
    install(&sandbox, 0);
    let (methods, reused) = compile_again(&sandbox, "", "nothing");
    assert_eq!(reused, 0);
    assert_eq!(compile_again(&sandbox, "-j1", "nothing"), (methods, methods));

    for (index, (what, ..)) in CHANGES.iter().enumerate() {
        for version in [index + 1, 0] {
            install(&sandbox, version);
            let (methods, reused) = compile_again(&sandbox, "", what);
            assert!((BALLAST_METHODS..methods).contains(&reused), "{what}: {reused} of {methods}");
            if *what == "an inlined body" {
                assert_eq!(
                    methods - reused,
                    2,
                    "only it and the loop that inlines it are compiled"
                );
            }
        }
    }
    for name in ["Spare", "Base", "Square", "Outer", "Tool"] {
        fs::remove_file(sandbox.path(format!("app/{name}.class"))).unwrap();
        assert!(compile_again(&sandbox, "", name).1 >= BALLAST_METHODS);
        install(&sandbox, 0);
        assert!(compile_again(&sandbox, "", name).1 >= BALLAST_METHODS);
    }

    // A class that moves to a library keeps its bytes, but may no longer be inlined.
    compile_again(&sandbox, "--library lib", "nothing");
    fs::rename(sandbox.path("app/Tool.class"), sandbox.path("lib/Tool.class")).unwrap();
    assert!(compile_again(&sandbox, "--library lib", "a class's role").1 >= BALLAST_METHODS);
}

#[test]
fn a_store_that_is_damaged_or_for_other_options_is_not_used() {
    let sandbox = with_versions([PROGRAM.to_owned()].into_iter());
    install(&sandbox, 0);
    compile_again(&sandbox, "", "nothing");
    let name = store(&sandbox);
    let whole = sandbox.read(&name);
    let mut flipped = whole.clone();
    flipped[whole.len() * 3 / 4] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() / 2], &[]] {
        sandbox.write(&name, damaged);
        assert_eq!(compile_again(&sandbox, "", "the store").1, 0);
    }

    fs::remove_dir_all(sandbox.path("cache")).unwrap();
    compile_again(&sandbox, "--opt quick", "the options");
    sandbox.write(&store(&sandbox), &whole);
    assert_eq!(compile_again(&sandbox, "--opt quick", "the options").1, 0);
}

#[test]
fn the_cache_and_several_targets_reuse_too_but_a_report_is_of_every_method() {
    let sandbox = with_versions([PROGRAM.to_owned(), PROGRAM.replace("2 *", "3 *")].into_iter());
    install(&sandbox, 0);
    sandbox.run("compile app", 0);
    sandbox.run("compile app --target aarch64 --target s390x -o again", 0);
    install(&sandbox, 1);
    sandbox.run("compile app", 0).says("reused");
    sandbox.run("compile app --target aarch64 --target s390x -o again", 0).says("reused");
    sandbox.run("compile app --target s390x --no-reuse -o cold.oat", 0);
    assert!(sandbox.read("again/s390x.oat") == sandbox.read("cold.oat"));
    for flag in ["--timings", "--print-after BBOpt", "--list-missing", "--verify-ir"] {
        assert!(
            !sandbox.run(&format!("compile app {flag}"), 0).stderr.contains("reused"),
            "{flag}"
        );
    }
    sandbox.run("compile app -o a.oat", 0);
    sandbox.run("cache clean", 0);
    assert!(
        sandbox.list("cache").iter().all(|isa| sandbox.list(format!("cache/{isa}")).is_empty())
    );
}

#[test]
fn a_run_keeps_a_store_and_sees_a_change_to_what_was_inlined() {
    let sandbox = with_versions([PROGRAM.to_owned(), PROGRAM.replace("2 *", "3 *")].into_iter());
    for (version, output) in ["11\n", "16\n"].into_iter().enumerate() {
        install(&sandbox, version);
        assert_eq!(sandbox.launch("--aot -cp app User", 0).stdout, output);
    }
    Run::of(sandbox.command("compile app").env("OATMILL_CACHE", kept_cache()), 0).says("reused");
}

#[test]
fn dex_code_is_reused_though_its_constants_are_renumbered() {
    let sandbox = Sandbox::new();
    let method = |name: &str, text: &str, padding| {
        let code =
            format!("{}const-string v0, \"{text}\"\nreturn-object v0", "nop\n".repeat(padding));
        format!(".method static {name}()Ljava/lang/Object;\n.registers 1\n{code}\n.end method\n")
    };
    let sources = ["a", "z"].map(|text| {
        let methods = [method("changed", text, 0), method("same", "middle", 9000)].concat();
        let name = format!("{text}/T.smali");
        sandbox.write(&name, format!(".class LT;\n.super Ljava/lang/Object;\n{methods}"));
        sandbox.path(name)
    });
    fs::remove_dir_all(sandbox.path("app")).unwrap();
    let made = compile_sources(&sources, &sandbox.path("versions"));
    let reused = made.into_iter().map(|dex| {
        fs::copy(dex.unwrap(), sandbox.path("app")).unwrap();
        compile_again(&sandbox, "", "a string")
    });
    assert_eq!(reused.collect::<Vec<_>>(), [(2, 0), (2, 1)]);
}

#[test]
fn a_verdict_that_changes_with_another_class_reaches_those_that_inline() {
    let program = PROGRAM.replace("/* method */", "static Mortal up(Heir heir) { return heir; }");
    let unrelated =
        program.replace("Heir extends Mortal", "Heir").replace("return heir", "return null");
    let sandbox = with_versions([program, unrelated].into_iter());
    let is_proven = |what| {
        compile_again(&sandbox, "", what);
        sandbox.oat("again.oat").class(ClassName::plain("Tool")).map(|class| class.is_proven())
    };
    install(&sandbox, 0);
    assert_eq!(is_proven("nothing"), Some(true));
    sandbox.write("app/Heir.class", sandbox.read("versions/1/Heir.class"));
    assert_eq!(is_proven("a superclass"), None);
    fs::remove_file(sandbox.path("app/Heir.class")).unwrap();
    assert_eq!(is_proven("a class's presence"), Some(false));
    install(&sandbox, 0);
    assert_eq!(is_proven("everything back"), Some(true));
}
