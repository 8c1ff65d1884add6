//! `oatmill test`, and the project's own file tests through it.

use crate::sandbox::{Run, Sandbox};

const DOUBLE: &str = "function T.f(I)I static ssa {\nb0(v0:int):\nv1:int = add v0, v0\n\
                      v2:int = add v0, v0\nv3:int = mul v1, v2\nreturn v3\n}\n";

#[test]
fn the_projects_own_files_pass() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/files");
    let output = Sandbox::new().command("test").arg(folder).output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{stdout}{stderr}");
    assert!(stderr.split(' ').next().unwrap().parse::<u32>().unwrap() > 90, "{stderr}");
}

fn with_patterns(patterns: &str, status: i32) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", format!("; test: opt --passes GVN\n{DOUBLE}{patterns}\n"));
    let run = sandbox.run("test a.mir --bless", status);
    assert!(!sandbox.path("a.mir.expected").exists());
    run
}

#[test]
fn patterns_capture_and_keep_their_order() {
    with_patterns("; check: $(x=v\\d+):int = add\n; check-next: mul $x, $x\n; check-not: add", 0);
    with_patterns("; CHECK: add\n; nextln: mul\n; check-same: v1, v1 ", 0);
    for (patterns, cause) in [
        ("; check: add\n; check-next: return", "Missed #1"),
        ("; check: mul\n; check: add", "Missed #1"),
        ("; check: function\n; check-not: mul\n; check: return", "Matched #1 not"),
        ("; check: $(x=v\\d+):int = mul\n; check: add $x", "Missed #1"),
        ("; check-nxet: add", "line 9: check-nxet is none of check, check-next"),
        ("; check:", "line 9: the pattern is empty"),
        ("; check: T$Inner", "write $$"),
    ] {
        let run = with_patterns(patterns, 1);
        assert!(
            run.stdout.starts_with("FAILED a.mir\n") && run.stdout.contains(cause),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn an_expectation_is_blessed_and_then_held_to_however_it_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/deep/a.mir", format!("; test: opt --passes GVN\n{DOUBLE}"));
    sandbox.write("tests/README", "no test");
    assert!(sandbox.run("test tests", 1).says("1 of 1 tests failed").stdout.contains("--bless"));
    assert_eq!(sandbox.run("test tests --bless", 0).stdout, "blessed tests/deep/a.mir\n");
    let expected = String::from_utf8(sandbox.read("tests/deep/a.mir.expected")).unwrap();
    for end in ["\r\n", "\r"] {
        sandbox
            .write("tests/deep/a.mir.expected", format!("\u{feff}{}", expected.replace('\n', end)));
        sandbox.run("test tests", 0).says("1 of 1 tests passed");
    }
    sandbox.write("tests/deep/a.mir.expected", expected.replace("mul", "\x1b[2J"));
    assert_eq!(sandbox.run("test tests", 1).lines("    +    v2:int = mul").len(), 1);
}

#[test]
fn nothing_passes_by_not_being_run() {
    let sandbox = Sandbox::new();
    sandbox.run("test app", 1).says("holds no .mir, .java or .smali file");
    sandbox.run("test absent", 1).says("absent");
    sandbox.write("t/plain.mir", DOUBLE);
    sandbox.write("t/gone.mir.expected", "");
    sandbox.write("t/Broken.java", "// test: compile --print-after GVN\nclass Broken { int }");
    let typo = "// test: compile --print-after GVN --only U.*\n// check-not: add\nclass T {}";
    sandbox.write("t/typo.java", typo);
    sandbox.write("t/silent.java", "// test: compile\n// check-not: add\nclass T {}");
    let run = sandbox.run("test t", 1);
    run.says("5 of 5 tests failed");
    for cause in [
        "`test:` line",
        "nor what one expects",
        "Broken.java:2: error",
        "select no method",
        "printed nothing",
    ] {
        assert!(run.stdout.contains(cause), "{cause} in:\n{}", run.stdout);
    }
}

#[test]
fn java_may_use_a_library_and_needs_no_smali() {
    let sandbox = Sandbox::new();
    let source = "\u{feff}// test: compile --only 'T.*' --print-after Resolve\r\n\
                  class T { Object f() { return new Supplier(); } } // check: new Supplier {\r\n";
    sandbox.write("a b/T.java", source);
    Run::of(sandbox.command("test --library lib --smali absent.jar").arg("a b"), 0);
    sandbox.write("a.smali", "# test: reject");
    sandbox.run("test a.smali --smali absent.jar", 1).says("libsmali-java");
}
