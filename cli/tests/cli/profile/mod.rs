//! `run --save-profile`, and `compile --profile`.

use std::process::Command;
use std::sync::LazyLock;

use oatmill_tests::{jdk_home, output_of};

use crate::sandbox::{ClassFiles, Run, Sandbox, class_files, kept_cache, method_names};

/// What an earlier version saved from `Shapes`, and lines as a person would add them.
const STORED: &str = include_str!("shapes-1.prof");
const ALL_HOT: &str = "HSPL**->**(**)**\n";

static SHAPES: LazyLock<ClassFiles> = LazyLock::new(|| class_files(&["profile/Shapes.java"]));

static PRINTED_BY_JAVA: LazyLock<String> = LazyLock::new(|| {
    let (sandbox, mut java) = (with_profile(""), Command::new(jdk_home().join("bin/java")));
    output_of(java.arg("-cp").arg(sandbox.path("shapes")).args(["Shapes", "return"]))
});

/// It has the folder `shapes`, and this in the file `profile`.
fn with_profile(profile: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_classes("shapes", &SHAPES);
    sandbox.write("profile", profile);
    sandbox
}

#[track_caller]
fn check_like_java(sandbox: &Sandbox, flags: &str) {
    sandbox
        .run(&format!("compile shapes -o a.oat --profile profile --verify-ir --strict {flags}"), 0);
    let run = sandbox.launch("--oat a.oat -Xusejit:false -cp shapes Shapes return", 0);
    assert_eq!(run.stdout, *PRINTED_BY_JAVA);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn a_profile_is_saved_however_the_program_ends() {
    for (ending, status) in [("return", 0), ("exit", 3), ("throw", 1)] {
        let sandbox = with_profile("what was there before");
        sandbox.launch(
            &format!("-Xusejit:false --save-profile profile -cp shapes Shapes {ending}"),
            status,
        );
        let saved = String::from_utf8(sandbox.read("profile")).unwrap();
        // Whether start-up had ended depends on the clock.
        let rule = |name: &str| {
            let start = format!("LShapes;->{name}(");
            let (flags, rest) = saved.lines().find_map(|line| line.split_once(&start)).unwrap();
            (flags.contains('H'), rest.split_once('+').map_or("", |it| it.1))
        };
        assert_eq!(rule("once"), (false, ""));
        assert_eq!(rule("few"), (true, "]LShapes$Shape;LShapes$Line;,LShapes$Point;"));
        assert_eq!(rule("many"), (true, "]LShapes$Shape;megamorphic_types"));
        assert_eq!(rule("hidden"), (true, "]LShapes$Shape;missing_types"));
        assert!(rule("lambda").1.starts_with("]Ljava/util/function/IntSupplier;LShapes$$Lambda$"));
        assert!(rule("sum").1.contains("]Ljava/util/Iterator;Ljava/util/ArrayList$Itr;"));
        assert!(saved.contains("$Scaled;->area()I+]LShapes$Shape;LShapes$Line;\n"), "{saved}");
        if ending == "return" {
            let printed =
                sandbox.run("compile shapes -o a.oat --profile profile --print-after Inline", 0);
            assert!(printed.stdout.contains("is_exactly Shapes$$Lambda$"));
            check_like_java(&sandbox, "");
            check_like_java(&sandbox, "--compiler-filter speed-profile");
        }
    }
}

#[test]
fn a_profile_that_cannot_be_saved_stops_the_run_before_it_starts() {
    let sandbox = with_profile("");
    for path in ["absent/profile", "shapes"] {
        let run = sandbox.launch(&format!("--save-profile {path} -cp shapes Shapes return"), 1);
        assert_eq!(run.says(&format!("cannot write {path:?}")).stdout, "");
    }
}

#[test]
fn a_stored_profile_still_guides_the_inliner() {
    let sandbox = with_profile(STORED);
    let run = sandbox.run("compile shapes -o a.oat --profile profile --print-after Inline", 0);
    for class in ["Shapes$Square", "Shapes$Point", "java.util.ArrayList$Itr"] {
        assert!(run.stdout.contains(&format!("is_exactly {class}")), "{class}");
    }
    check_like_java(&sandbox, "");
}

#[test]
fn a_wrong_or_stale_profile_changes_no_result() {
    let methods =
        ["one", "few", "many", "hidden"].map(|it| format!("LShapes;->{it}(LShapes$Shape;)I"));
    let others =
        ["LShapes;->sum(Ljava/util/Collection;)I", "LShapes$Scaled;->area()I", "LGone;->f()V"];
    for receivers in [
        "LShapes$Late;,LShapes$Scaled;,LShapes$Line;,LShapes$Tile;",
        "LGone;,Ljava/lang/String;,LShapes$Shape;,[I",
        "Ljava/util/LinkedList$ListItr;,Ljava/util/AbstractList;,LShapes$$Lambda$99999;",
    ] {
        let methods = methods.iter().map(String::as_str).chain(others);
        let rules: String = methods.map(|method| format!("H{method}+{receivers}\n")).collect();
        check_like_java(&with_profile(&rules), "--compiler-filter speed-profile");
        check_like_java(&with_profile(&(rules + ALL_HOT)), "");
    }
}

#[test]
fn start_up_code_comes_first_and_speed_profile_takes_only_hot_code() {
    let sandbox = with_profile(
        "HLShapes;->attempt(**)**\nSLShapes;->main(**)V\nHSLShapes;->s?m(**)I\nLShapes$Late;",
    );
    sandbox.run("compile shapes -o a.oat --profile profile", 0);
    let file = sandbox.oat("a.oat");
    let mut methods: Vec<_> = file.methods().collect();
    methods.sort_by_key(|method| method.address());
    let mut first =
        Vec::from_iter(methods[..4].iter().map(|it| it.reference().unwrap().name.to_string()));
    first[..2].sort();
    assert_eq!(first, ["<clinit>", "main", "sum", "attempt"]);

    let flags = "-o a.oat --profile profile --compiler-filter speed-profile";
    sandbox.run(&format!("compile shapes {flags}"), 0).says("2 of ");
    assert_eq!(method_names(&sandbox.oat("a.oat")).len(), 2);
}

#[test]
fn a_profile_as_an_editor_saves_it_gives_the_same_file() {
    let sandbox = with_profile(STORED);
    sandbox.write("edited", format!("\u{feff}\r\n{}", STORED.trim().replace('\n', " \r\n\r\n\t")));
    sandbox.run("compile shapes -o a.oat --profile profile -j1", 0);
    sandbox.run("compile shapes -o b.oat --profile-file edited -j3", 0);
    assert!(sandbox.read("a.oat") == sandbox.read("b.oat"));

    let (first, second) = STORED.split_at(STORED.rfind("\nH").unwrap() + 1);
    sandbox.write(
        "joined",
        format!("\u{feff}# one\n{first}# end\u{feff}{second}").replace('\n', "\r"),
    );
    sandbox.run("compile shapes -o c.oat --profile joined", 0);
    assert!(sandbox.read("a.oat") == sandbox.read("c.oat"));
}

#[test]
fn what_is_no_profile_is_refused() {
    let sandbox = with_profile("# fine\nLa/B;\n\nHa.B.f()\n");
    sandbox.write("binary", b"pro\x00009\0");
    for (file, message) in [
        ("profile", "\"profile\": line 4: expected a class"),
        ("binary", "version 009 is not supported"),
        ("absent", "cannot read the profile \"absent\""),
        ("/dev/zero", "over 64 MiB"),
    ] {
        sandbox.run(&format!("compile shapes -o a.oat --profile {file}"), 1).says(message);
    }
    assert!(!sandbox.path("a.oat").exists());
}

#[test]
fn run_takes_from_the_cache_what_a_profile_has_shaped() {
    let sandbox = with_profile(STORED);
    for filter in ["everything", "speed-profile"] {
        let mut compile = sandbox
            .command(&format!("compile shapes --profile profile --compiler-filter {filter}"));
        let said = Run::of(compile.env("OATMILL_CACHE", kept_cache()), 0).stderr;
        let path = said.split('"').nth(1).unwrap();
        let compiled = sandbox.read(path);
        let run = sandbox.launch("--aot -cp shapes Shapes return", 0);
        assert_eq!(run.stdout, *PRINTED_BY_JAVA);
        assert!(sandbox.read(path) == compiled);
    }
}

#[test]
fn code_is_reused_only_under_the_same_profile() {
    let sandbox = with_profile(ALL_HOT);
    let compile = |flags: &str| {
        let said = sandbox.run(&format!("compile /usr/share/java/okio.jar --strict {flags}"), 0);
        said.stderr.contains("reused")
    };
    assert!(!compile("-o plain.oat"));
    assert!(!compile("-o first.oat --profile profile"));
    assert!(compile("-o again.oat --profile profile"));
    assert!(sandbox.read("first.oat") == sandbox.read("again.oat"));
    sandbox.write("profile", STORED);
    assert!(!compile("-o other.oat --profile profile"));
}
