//! `oatmill opt`.

use crate::sandbox::Sandbox;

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
