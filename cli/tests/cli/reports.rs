//! What the command tells of its work.

use std::process::Command;

use oatmill_compiler::Pass;
use oatmill_tests::output_of;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

#[test]
fn timings_have_a_header_and_rows_that_sum_to_100() {
    let run = Sandbox::new().run("compile app -o a.oat --timings -j1", 0);
    let (header, rows) = run.stdout.split_once('\n').unwrap();
    assert!(header.starts_with("7 methods, ") && header.ends_with("s CPU at -j1"), "{header}");
    let rows = rows.split_once('\n').unwrap().1.split_once("\n\n").unwrap().0;
    let percent = |row: &str| {
        row.split_whitespace().nth(1).unwrap().trim_end_matches('%').parse::<f64>().unwrap()
    };
    assert!((rows.lines().map(percent).sum::<f64>() - 100.0).abs() < 1e-6, "{rows}");
    let passes = Pass::all().filter(|pass| !pass.is_for_hot()).map(|pass| match pass.to_string() {
        name if run.lines(&format!("{name}:")).is_empty() => format!("MIROpt:{name}"),
        name => name,
    });
    let others = "Read SpecialMIR2LIR MIR2LIR Launchpads RegisterAllocation Assemble PcMappingTable \
        GcMap Cleanup Link Write Other";
    for stage in passes.chain(others.split(' ').map(String::from)) {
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
fn the_default_view_fits_one_screen_and_explains() {
    let run = Sandbox::new().run("compile --only java.util.*Map* -o a.oat --timings -j2", 0);
    let screen = &run.stdout;
    assert!(screen.lines().count() <= 60, "{screen}");
    assert!(screen.lines().all(|line| line.chars().count() <= 100), "{screen}");
    let effects: Vec<_> = run.lines("MIROpt:NullCheckElimination:")[0].split_whitespace().collect();
    let [.., instructions, _, checks, _] = effects[..] else { panic!("{screen}") };
    assert!(checks.parse::<i64>().unwrap() > 0 && instructions.parse::<i64>().unwrap() > 0);
    assert_eq!(screen.lines().filter(|line| line.contains("  java.util.")).count(), 5, "{screen}");
    assert!(run.lines("MIROpt:Devirtualize:")[0].contains(" calls_bound "), "{screen}");
    assert_eq!(run.lines("Inputs:"), ["Inputs:   jrt:java.base 100%"]);
    assert!(run.lines("Packages:")[0].contains("java.util "), "{screen}");
    assert_eq!(run.lines("Workers:")[0].matches('%').count(), 2, "{screen}");
}

#[test]
fn rows_sum_to_the_cpu_time_with_four_workers_to_a_core() {
    let sandbox = Sandbox::new();
    let workers = 4 * std::thread::available_parallelism().unwrap().get();
    sandbox
        .run(&format!("compile --only java.util.* -o a.oat -j{workers} --timings-out a.json"), 0);
    let report = sandbox.json("a.json");
    let rows =
        report["stages"].as_array().unwrap().iter().map(|row| row["seconds"].as_f64().unwrap());
    let share = rows.sum::<f64>() / report["cpu_seconds"].as_f64().unwrap();
    assert!((0.95..1.05).contains(&share), "{share}");
}

#[test]
fn methods_add_up_to_their_inputs_packages_and_workers() {
    let sandbox = Sandbox::new();
    sandbox.jar("lib.jar", "lib", "");
    sandbox.run("compile app:lib.jar -o a.oat -j2 --timings-out a.json", 0);
    let report = sandbox.json("a.json");
    let column = |table: &str, key: &str| -> Vec<_> {
        report[table].as_array().unwrap().iter().map(|row| row[key].as_f64().unwrap()).collect()
    };
    let sum = |table, key| column(table, key).iter().sum::<f64>();
    for table in ["by_input", "by_package"] {
        for key in ["seconds", "bytecode_bytes", "code_bytes"] {
            assert!((sum(table, key) - sum("by_method", key)).abs() < 1e-9, "{table} {key}");
        }
    }
    assert!(column("by_method", "seconds").iter().rev().is_sorted());
    assert!(sum("by_method", "seconds") <= sum("workers", "busy_seconds"));
    let methods = report["by_method"].as_array().unwrap();
    assert_eq!(sum("workers", "methods"), methods.len() as f64);
    for method in methods {
        let is_lib = method["name"] == "Supplier.<init>()V";
        let input = &report["by_input"][method["input"].as_u64().unwrap() as usize];
        assert_eq!(input["name"], if is_lib { "lib.jar" } else { "app" });
    }
}

#[test]
fn the_trace_has_a_track_for_each_worker_and_slices_that_nest() {
    let sandbox = Sandbox::new();
    let reports = "--timings-out a.trace.json --timings-out a.json";
    sandbox.run(&format!("compile --only java.util.regex.* -o a.oat -j2 {reports}"), 0);
    let trace = sandbox.json("a.trace.json");
    let with = |key: &'static str, value: &'static str| {
        trace["traceEvents"].as_array().unwrap().iter().filter(move |event| event[key] == value)
    };
    let tracks: Vec<_> = with("name", "thread_name").map(|it| &it["args"]["name"]).collect();
    assert_eq!(tracks, ["main", "worker 0", "worker 1"]);
    let methods = sandbox.json("a.json")["by_method"].as_array().unwrap().len();
    assert_eq!((with("cat", "method").count(), with("name", "Link").count()), (methods, 1));

    for track in with("name", "thread_name") {
        let mut open_until = Vec::new();
        for slice in with("ph", "X").filter(|slice| slice["tid"] == track["tid"]) {
            let [start, length] = ["ts", "dur"].map(|key| slice[key].as_u64().unwrap());
            open_until.retain(|&end| end > start);
            assert!(open_until.iter().all(|&end| start + length <= end), "{slice}");
            assert!(slice["cat"] != "method" || !open_until.is_empty(), "{slice}");
            open_until.push(start + length);
        }
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new().command(&format!("completions {shell}")).output().unwrap();
        let script = String::from_utf8(script.stdout).unwrap();
        assert!(script.contains("timings-out") && script.contains("fail-over"), "{shell}");
    }
}

#[test]
fn missing_classes_are_listed_and_are_no_error() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.run("compile app -o a.oat --list-missing --strict", 0).stdout,
        "Supplier 1 Shop\n"
    );
    assert_eq!(sandbox.run("compile app -o a.oat --list-missing --library lib", 0).stdout, "");
}

#[test]
fn cranelifts_ir_is_printed_for_each_target_without_changing_the_code() {
    let sandbox = Sandbox::new();
    let compile = "compile app --only *.total([I)I --target x86_64,s390x";
    let run = sandbox.run(&format!("{compile} -o printed --print-clif"), 0);
    assert_eq!(
        (run.lines("; Cranelift IR of Shop.total").len(), run.lines("block0").len()),
        (2, 2)
    );
    sandbox.run(&format!("{compile} -o plain"), 0);
    assert!(sandbox.read("printed/s390x.oat") == sandbox.read("plain/s390x.oat"));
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
    assert_eq!(into_closed_pipe("completions bash", 0), "");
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
