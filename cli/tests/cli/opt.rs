//! `oatmill opt`.

use std::fs::File;

use oatmill_compiler::Pass;

use crate::sandbox::{Run, Sandbox};

const SUM: &str = "\u{feff}function T.f()I static {\r\nstart:\r\n\
                   x:int = const 20\r\nx = add x, x\r\nreturn x\r\n}\r\n";

#[test]
fn passes_run_in_the_order_given() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.mir", SUM);
    let run = sandbox.run("opt sum.mir --passes ssatransform,ConstantProp,BBOpt", 0);
    assert_eq!(
        run.stdout,
        "function T.f()I static ssa {\nb0:\n    v0:int = const 40\n    return v0\n}\n"
    );
    let run = sandbox.run("opt sum.mir --passes SSATransform --timings", 0);
    assert_eq!(run.lines("MIROpt:").len(), 1);
}

#[test]
fn standard_input_is_read_and_each_step_can_be_printed() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.mir", SUM);
    let opt = |flags| {
        let mut command =
            sandbox.command(&format!("opt --passes SSATransform,ConstantProp {flags}"));
        Run::of(command.stdin(File::open(sandbox.path("sum.mir")).unwrap()), 0)
    };
    assert_eq!(opt("- --print-after SSATransform").lines("function").len(), 2);
    let run = opt("--print-after all --remarks=ConstantProp");
    let remark = "; T.f()I@0: ConstantProp done: the add yields a constant [in T.f()I]";
    assert_eq!(run.lines(";"), ["; after SSATransform", remark, "; after ConstantProp"]);
    assert_eq!(run.lines("function").len(), 2);
    assert_eq!(opt("--remarks --remarks-format json").lines("{\"method\":").len(), 1);
}

/// The functions that follow this heading in printed IR.
fn printed(text: &str, heading: &str) -> Vec<String> {
    let paragraphs = text.split("\n\n").filter_map(|it| it.split_once(&format!("; {heading}\n")));
    paragraphs.map(|(_, function)| format!("{function}\n")).collect()
}

#[test]
fn what_is_printed_before_any_pass_becomes_what_is_printed_after_it() {
    let sandbox = Sandbox::new();
    let profile = "HLjava/util/regex/Pattern;->**(**)**\nHLjava/util/regex/Matcher;->**(**)**\n\
        HLjava/math/**->**(**)**\nHLjava/util/Stack;->*\nHLjava/util/stream/**->**(**)**";
    sandbox.write("profile.txt", profile);
    let only = "--only java.util.regex.* --only java.math.* --only *.ConcurrentHashMap.* --only *.ProcessBuilder.* --only java.util.Stack.* --only *.StreamOpFlag*";
    let prints = "--print-before all --print-after all --profile profile.txt -o a.oat";
    let text = sandbox.run(&format!("compile {only} {prints}"), 0).stdout;
    for pass in Pass::all().filter(|pass| pass.takes_ir()) {
        let [before, after] = ["before", "after"].map(|it| printed(&text, &format!("{it} {pass}")));
        assert!(before != after && before.len() == after.len(), "{pass} has nothing to do");
        sandbox.write("before.mir", before.join("\n"));
        let flags = format!("--passes {pass} --print-after {pass} --profile profile.txt");
        let run = sandbox.run(&format!("opt before.mir {flags} --class-path jrt:java.base"), 0);
        let found = printed(&run.stdout, &format!("after {pass}"));
        assert_eq!(found.len(), after.len());
        found
            .iter()
            .zip(after)
            .for_each(|(found, after)| assert!(*found == after, "{pass}:\n{found}{after}"));
    }
    sandbox.write("sum.mir", SUM);
    sandbox.run("opt sum.mir --class-path app", 1).says("T.f()I is not on the class path");
}

#[test]
fn a_pass_refuses_the_wrong_form() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.mir", SUM);
    sandbox.run("opt sum.mir --passes BBOpt", 1).says("T.f()I: BBOpt needs SSA");
    sandbox.run("opt sum.mir --passes SSATransform,SSATransform", 1).says("in SSA already");
    sandbox.run("opt sum.mir --passes BuildMIRGraph", 2).says("takes bytecode");
    sandbox.run("opt sum.mir --passes Nothing", 2).says("the passes are BuildMIRGraph, Resolve");
}

#[test]
fn bad_text_is_refused_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("typo.mir", SUM.replace("add", "\x1b[2Jadd"));
    sandbox.write("invalid.mir", SUM.replace("()I", "()J"));
    sandbox.run("opt typo.mir", 1).says("\"typo.mir\": line 4: expected an operation");
    sandbox.run("opt invalid.mir", 1).says("T.f()J: b0, `return v0`: the result must be (long)");
    sandbox.run("opt app/Shop.class", 1).says("Shop.class").says("UTF-8");
    sandbox.run("opt absent.mir", 1).says("absent.mir");
}
