//! What the command tells of its work.

use std::process::Command;

use oatmill_tests::output_of;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

#[test]
fn timings_have_a_header_and_rows_that_sum_to_100() {
    let run = Sandbox::new().run("compile app -o a.oat --timings -j1", 0);
    let (header, rows) = run.stdout.split_once('\n').unwrap();
    assert!(header.starts_with("7 methods, ") && header.ends_with(" s CPU at -j1"), "{header}");
    let percent = |row: &str| {
        row.split_whitespace().nth(1).unwrap().trim_end_matches('%').parse::<f64>().unwrap()
    };
    assert!((rows.lines().map(percent).sum::<f64>() - 100.0).abs() < 1e-6, "{rows}");
    let stages = "Read BuildMIRGraph Resolve MIROpt:SSATransform MIROpt:ConstantProp \
        MIROpt:NullCheckElimination MIROpt:BBOpt MIROpt:CodeLayout SpecialMIR2LIR MIR2LIR Launchpads \
        RegisterAllocation Assemble PcMappingTable GcMap Cleanup Link Write Other";
    for stage in stages.split(' ') {
        assert_eq!(run.lines(&format!("{stage}:")).len(), 1, "{stage} in:\n{rows}");
    }
}

#[test]
fn the_json_report_has_its_keys_and_work_that_does_not_vary() {
    let sandbox = Sandbox::new();
    let compile = "compile --only java.util.*Map.* --target riscv64 -o a.oat";
    assert_eq!(
        sandbox
            .run(&format!("{compile} -j1 --timings-out 1.json --timings-out copy.json"), 0)
            .stdout,
        ""
    );
    sandbox.run(&format!("{compile} -j3 --timings-out 3.json"), 0);
    let (report, other) = (sandbox.json("1.json"), sandbox.json("3.json"));
    assert_eq!(report, sandbox.json("copy.json"));
    assert_eq!(
        [&other["schema"], &other["targets"], &other["threads"]],
        [&json!(1), &json!(["riscv64"]), &json!(3)]
    );
    for key in ["wall_seconds", "cpu_seconds", "bytecode_bytes", "code_bytes"] {
        assert!(report[key].as_f64().unwrap() > 0.0, "{key}");
    }
    let count = |fate: &str| report["methods"][fate].as_u64().unwrap();
    assert_eq!(count("total"), count("compiled") + count("skipped"));
    assert_eq!((count("rejected"), count("failed")), (0, 0));

    let work = |report: &Value| {
        let rows = report["stages"].as_array().unwrap().iter();
        let mut work: Vec<_> =
            rows.map(|row| (row["name"].to_string(), row["work"].as_u64().unwrap())).collect();
        work.sort();
        work
    };
    assert_eq!(work(&report), work(&other));
    assert!(work(&report).iter().any(|(name, work)| name.contains("BBOpt") && *work > 0));
}

#[test]
fn missing_classes_are_listed_and_are_no_error() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("compile app -o a.oat --list-missing --strict", 0).stdout, "Supplier\n");
    assert_eq!(sandbox.run("compile app -o a.oat --list-missing --library lib", 0).stdout, "");
}

#[test]
fn printed_ir_can_be_given_to_opt() {
    let sandbox = Sandbox::new();
    let compile = "compile app -o /dev/null --only *.total --only *.stock";
    let before = sandbox.run(&format!("{compile} --print-before bbopt"), 0);
    assert_eq!(before.lines("; Shop"), ["; Shop.stock()I is trivial and leaves after Resolve"]);
    sandbox.write("before.mir", before.stdout);
    sandbox.write("after.mir", sandbox.run(&format!("{compile} --print-after BBOPT"), 0).stdout);
    let optimized = sandbox.run("opt before.mir --passes BBOpt", 0);
    assert_eq!(optimized.lines("function").len(), 2);
    assert_eq!(optimized.stdout, sandbox.run("opt after.mir", 0).stdout);
}

#[test]
fn a_terminal_gets_a_progress_bar() {
    let sandbox = Sandbox::new();
    let compile = format!("'{}' compile app -o a.oat", env!("CARGO_BIN_EXE_oatmill"));
    let mut script = Command::new("script");
    script.args(["--quiet", "--return", "--command", &compile, "/dev/null"]);
    let screen = output_of(script.current_dir(sandbox.path(".")).env("TERM", "xterm"));
    assert!(
        screen.contains("/7 methods") && screen.contains("7 of 7 methods compiled"),
        "{screen:?}"
    );
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let sandbox = Sandbox::new();
    let into_closed_pipe = |arguments, status| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Run::of(sandbox.command(arguments).stdout(writer), status).stderr
    };
    assert_eq!(into_closed_pipe("compile -o a.oat --print-after all", 1), "");
    assert!(!sandbox.path("a.oat").exists());
    assert!(!into_closed_pipe("compile app -o a.oat --timings", 0).contains("error"));
    assert!(sandbox.path("a.oat").exists());
}

#[test]
fn a_full_standard_output_is_a_failure() {
    let sandbox = Sandbox::new();
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    Run::of(sandbox.command("compile app -o a.oat --timings").stdout(full), 1)
        .says("cannot write to standard output");
}
