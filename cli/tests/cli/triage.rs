//! `oatmill bisect` and `oatmill reduce`, on a bug that a debug build plants on request.

use std::process::Command;

use crate::sandbox::{Run, Sandbox, class_files, kept_cache};

const OATMILL: &str = env!("CARGO_BIN_EXE_oatmill");

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_classes("mixer", &class_files(&["Mixer.java"]));
    sandbox
}

/// `tool -- sh -c SCRIPT`, in which `$0` is oatmill, with a bug in that pass.
fn triage(sandbox: &Sandbox, tool: &str, pass: &str, script: &str) -> Command {
    let mut command = sandbox.command(&format!("{tool} -- sh -c"));
    command.args([script, OATMILL]).env("OATMILL_CACHE", kept_cache());
    command.env("OATMILL_PLANT", format!("{pass}:Mixer.*"));
    command
}

#[test]
fn bisect_finds_the_method_and_the_pass_in_stored_code_and_in_the_jit() {
    let sandbox = sandbox();
    for (method, pass, script) in [
        ("mix([IZ)I", "GVN", "$0 compile mixer -o a.oat && $0 run --oat a.oat -cp mixer Mixer"),
        ("mix([IZ)I", "Devirtualize", "$0 run --aot -cp mixer Mixer"),
        // There only its loop is compiled.
        ("mix([IZ)I", "LICM", "$0 run -Xbatch -cp mixer Mixer"),
        // There it is inlined.
        ("main([Ljava/lang/String;)V", "CodeLayout", "$0 run -Xjitthreshold:0 -cp mixer Mixer"),
    ] {
        let run = Run::of(&mut triage(&sandbox, "bisect", pass, script), 0);
        assert_eq!(run.stdout, format!("method: Mixer.{method}\npass: {pass}\n"));
    }
    // The trials have left nothing in the cache.
    sandbox.launch("--aot -cp mixer Mixer", 0);
}

#[test]
fn bisect_says_when_no_optional_pass_or_no_method_is_to_blame() {
    let sandbox = sandbox();
    let is_wrong =
        "$0 compile mixer -o a.oat --print-after Resolve | grep -q ' or ' && exit 4; true";
    let run = Run::of(&mut triage(&sandbox, "bisect", "Resolve", is_wrong), 0);
    assert!(run.stdout.starts_with("method: Mixer.mix([IZ)I\npass: none;"), "{}", run.stdout);
    for (tool, script, message) in [
        ("bisect", "true", "nothing to find: the command succeeds"),
        ("bisect --matching boom", "false", "without printing"),
        ("bisect", "false", "compiles no method"),
        ("bisect", "$0 compile mixer -o a.oat; false", "even if no method is compiled"),
    ] {
        Run::of(&mut triage(&sandbox, tool, "GVN", script), 1).says(message);
    }
    sandbox.run("bisect -- ./absent", 1).says("cannot run \"./absent\"");
}

#[test]
fn reduce_leaves_little_but_what_the_bug_needs() {
    let sandbox = sandbox();
    let big = sandbox.run("compile mixer -o a.oat --opt full --print-before LICM", 0).stdout;
    sandbox.write("big.mir", &big);
    // The pass has gone wrong if it has made an `or`.
    let script = "! $0 opt $1 --passes LICM | grep -q ' or '";
    Run::of(&mut triage(&sandbox, "reduce big.mir", "LICM", script), 0).says("big.reduced.mir");
    let small = String::from_utf8(sandbox.read("big.reduced.mir")).unwrap();
    assert!(big.lines().count() > 100 && small.lines().count() <= 7, "{small}");
    assert!(small.contains(" xor ") && sandbox.read("big.mir") == big.as_bytes(), "{small}");
    sandbox.run("opt big.reduced.mir", 0);
}

#[test]
fn reduce_keeps_to_one_failure_and_takes_a_hang_for_one() {
    let sandbox = Sandbox::new();
    let text = "function T.f(I)I static ssa {\nb0(v0:int):\nv1:int = neg v0\nv2:int = mul v0, v0\nreturn v2\n}";
    sandbox.write("a.mir", text);
    for (flags, script) in [
        ("", "grep -q neg {} && exit 5; grep -q function {} && exit 6; true"),
        ("--matching neg", "cat {}; false"),
        ("--timeout 1", "! grep -q neg {} || sleep 100"),
    ] {
        Run::of(&mut triage(&sandbox, &format!("reduce a.mir -o b.mir {flags}"), "GVN", script), 0);
        let small = String::from_utf8(sandbox.read("b.mir")).unwrap();
        assert!(small.contains("neg") && !small.contains("mul"), "{small}");
    }
    sandbox.run("reduce a.mir -- true", 1).says("nothing to reduce");
    sandbox.run("reduce a.mir -- false", 1).says("even for an empty file");
    sandbox.run("reduce a.mir -o a.mir -- false", 2).says("would replace");
}
