//! `oatmill timings diff`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// It has the report `old.json`.
fn sandbox_with_report() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("compile app -o a.oat --timings-out old.json", 0);
    sandbox
}

fn write_edited(sandbox: &Sandbox, edit: impl FnOnce(&mut Value)) {
    let mut report = sandbox.json("old.json");
    edit(&mut report);
    sandbox.write("new.json", report.to_string());
}

fn stage<'r>(report: &'r mut Value, name: &str) -> &'r mut Value {
    report["stages"].as_array_mut().unwrap().iter_mut().find(|row| row["name"] == name).unwrap()
}

#[test]
fn two_runs_of_one_build_pass_with_no_allowance() {
    let sandbox = Sandbox::new();
    let compile = "compile --only java.util.*Map.* --only java.time.Z* -o a.oat";
    sandbox.run(&format!("{compile} -j1 --timings-out 1.json"), 0);
    sandbox.run(&format!("{compile} -j3 --timings-out 3.json"), 0);
    for files in ["1.json 3.json", "3.json 1.json"] {
        let run = sandbox.run(&format!("timings diff {files} --fail-over 0"), 0);
        assert_eq!(run.lines("Methods:"), ["Methods: 0 with other work, 0 added, 0 removed"]);
        assert!(run.stderr.is_empty() && !run.stdout.contains("java."), "{}", run.stdout);
    }
}

#[test]
fn a_pass_that_is_turned_on_fails_and_names_the_methods() {
    let sandbox = sandbox_with_report();
    sandbox.run("compile app -o a.oat --disable-pass BBOpt --timings-out less.json", 0);
    let diff = "timings diff less.json old.json --fail-over 10";
    sandbox.run(diff, 3).says("the options differ: disabled=[BBOpt], and then disabled=[]");
    let run = sandbox.run(&format!("{diff} --allow-change options"), 1);
    run.says("over 10%").says("MIROpt:BBOpt: visits from 0 to ");
    assert!(run.stdout.contains("  Shop.total([I)I\n"), "{}", run.stdout);
    sandbox.run("timings diff less.json old.json", 0);
}

#[test]
fn each_count_is_judged_and_time_is_not() {
    let sandbox = sandbox_with_report();
    for count in ["/work", "/effect/visits", "/effect/arena_bytes"] {
        write_edited(&sandbox, |report| {
            let count = stage(report, "MIROpt:SSATransform").pointer_mut(count).unwrap();
            *count = json!(count.as_u64().unwrap() * 2);
        });
        sandbox.run("timings diff old.json new.json --fail-over 99.9", 1).says("(+100.0%)");
        sandbox.run("timings diff old.json new.json --fail-over 100%", 0);
        sandbox.run("timings diff new.json old.json --fail-over 0", 0);
    }
    write_edited(&sandbox, |report| stage(report, "Link")["seconds"] = json!(1000.0));
    let run = sandbox.run("timings diff old.json new.json --fail-over 0", 0);
    let first = run.stdout.lines().skip_while(|line| !line.starts_with("Stage")).nth(1);
    assert!(first.unwrap().starts_with("Link "), "{}", run.stdout);
}

#[test]
fn one_stage_may_have_a_limit_of_its_own() {
    let sandbox = sandbox_with_report();
    write_edited(&sandbox, |report| stage(report, "MIROpt:GVN")["work"] = json!(1_000_000));
    let gate =
        |limits, status| sandbox.run(&format!("timings diff old.json new.json {limits}"), status);
    gate("--fail-over Inline=0", 0);
    gate("--fail-over MIROpt:GVN=1e9 --fail-over 0", 0);
    gate("--fail-over GNV=0", 2).says("neither report has a stage \"GNV\"");
    let run = gate("--fail-over 1e9 --fail-over gvn=5% --json", 1);
    let findings: Value = serde_json::from_str(&run.stdout).unwrap();
    let rise = &findings["rises"][0];
    assert_eq!(
        json!([
            findings["verdict"],
            rise["stage"],
            rise["count"],
            rise["new"],
            rise["limit_percent"]
        ]),
        json!(["regressed", "MIROpt:GVN", "work", 1_000_000, 5.0])
    );
}

#[test]
fn a_report_that_lost_methods_fails() {
    let sandbox = sandbox_with_report();
    for (key, count, cause) in [
        ("/methods/failed", 300, "300 methods failed"),
        ("/methods/rejected", 2, "2 methods were rejected, against 0"),
        ("/rejected_classes", 2, "2 classes were rejected"),
        ("/methods/compiled", 6, "6 methods were compiled, against 7"),
    ] {
        write_edited(&sandbox, |report| *report.pointer_mut(key).unwrap() = json!(count));
        sandbox.run("timings diff old.json new.json --fail-over 50", 1).says(cause);
        sandbox.run("timings diff old.json new.json", 0).says(cause);
    }
    sandbox.run("compile app -o a.oat --only com.typo.* --timings-out new.json", 0);
    let empty = "the new report compiled none of its 7 methods";
    sandbox.run("timings diff new.json new.json --fail-over 0", 1).says(empty);
    sandbox.run("timings diff old.json new.json --fail-over 0", 3).says(empty);
    sandbox
        .run("timings diff old.json new.json --fail-over 0 --allow-change options", 1)
        .says(empty);
}

#[test]
fn reports_of_different_jobs_are_not_compared_unless_that_is_allowed() {
    let sandbox = sandbox_with_report();
    let gate = "timings diff old.json new.json --fail-over 1e9";
    let other_jdk = format!("app --jdk {}", std::env::var("OATMILL_JDK_21").unwrap());
    for (job, aspect, cause) in [
        ("app --library lib", "inputs", "the inputs differ: nothing, and then library "),
        ("app --target riscv64", "targets", "and then riscv64"),
        ("app --cpu native", "targets", "features differ"),
        ("app --opt full", "options", "full=false, and then full=true"),
        (&other_jdk, "jdk", "the JDKs differ"),
    ] {
        sandbox.run(&format!("compile {job} -o a.oat --timings-out new.json"), 0);
        sandbox.run(gate, 3).says(cause);
        sandbox.run(
            &format!("timings diff old.json new.json --fail-over Read=1e9 --allow-change {aspect}"),
            0,
        );
    }
    sandbox.write("moved/Shop.class", sandbox.read("app/Shop.class"));
    sandbox.run("compile moved -o a.oat --timings-out new.summary.json", 0);
    sandbox.run("timings diff old.json new.summary.json --fail-over 0", 0);
    write_edited(&sandbox, |report| report["setup"]["build"] = json!("the next"));
    sandbox.run(gate, 0);
}

#[test]
fn a_change_of_time_within_noise_is_marked() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app -o a.oat --repeat 5 --timings-out old.json", 0);
    write_edited(&sandbox, |report| {
        let link = stage(report, "Link");
        assert_eq!(link["samples"].as_array().unwrap().len(), 5);
        (link["samples"], link["seconds"]) = (json!([8.0, 9.0, 9.0, 9.0, 9.8]), json!(9.0));
        stage(report, "Read")["samples"][0] = json!(1.0);
    });
    let run = sandbox.run("timings diff old.json new.json", 0);
    let row = |name| run.lines(name)[0];
    assert!(row("Link ").contains("9.00 s  ±10%") && !row("Link ").contains('~'), "{}", run.stdout);
    assert!(row("Read ").contains(" ~ ") && row("Write ").contains(" ~ "), "{}", run.stdout);
    sandbox.run("compile app --repeat 5", 2).says("--timings");
}

/// Many virtual machines count none, so these are put in.
#[test]
fn instructions_are_judged_with_a_little_allowance() {
    let sandbox = sandbox_with_report();
    let count = |allocation: u64, write: u64| {
        write_edited(&sandbox, |report| {
            stage(report, "RegisterAllocation")["instructions"] = json!(allocation);
            stage(report, "Write")["instructions"] = json!(write);
        });
    };
    count(1_000_000, 100);
    sandbox.write("old.json", sandbox.read("new.json"));
    count(1_010_000, 300);
    sandbox.run("timings diff old.json new.json --fail-over 0", 0);
    count(1_030_000, 100);
    let run = sandbox.run("timings diff old.json new.json --fail-over 0", 1);
    run.says("RegisterAllocation: instructions from 1000000 to 1030000 (+3.0%)");
}

#[test]
fn a_report_of_the_first_release_is_compared_by_what_it_has() {
    let sandbox = Sandbox::new();
    let released = include_str!("reports-schema-1.json");
    sandbox.write("old.json", format!("\u{feff}{}", released.replace('\n', "\r\n")));
    sandbox.write("sample/Sample.class", include_bytes!("../../sample/Sample.class"));
    sandbox.run("compile sample --target x86_64 -o a.oat --timings-out new.json", 0);
    let run = sandbox.run("timings diff old.json new.json", 0);
    assert!(run.lines("Stage")[0].ends_with(" work") && run.stderr.is_empty(), "{}", run.stdout);
    assert_eq!(run.lines("Methods are not compared").len(), 1);
    sandbox.run("timings diff old.json old.json --fail-over 0", 0);
    assert_eq!(sandbox.run("timings show old.json", 0).lines("Read:").len(), 1);
    sandbox.run("timings show old.json -o old.html", 0);
    sandbox.run("compile app --target x86_64 -o a.oat --timings-out new.json", 0);
    sandbox.run("timings diff old.json new.json --fail-over 1e9", 3).says("the inputs differ");
}

#[test]
fn names_stay_text_and_other_files_are_refused() {
    let sandbox = sandbox_with_report();
    write_edited(&sandbox, |report| {
        stage(report, "Link")["name"] = json!("\x1b[2J");
        report["by_method"][0]["name"] = json!("\x1b[2J");
    });
    sandbox.run("timings diff old.json new.json --fail-over 5", 1).says("\\u{1b}[2J: work");
    sandbox.run("timings diff new.json new.json", 0);

    write_edited(&sandbox, |report| report["schema"] = json!(2));
    sandbox.write("cut.json", &sandbox.read("old.json")[..500]);
    sandbox.write("other.json", "{}");
    for (file, cause) in [
        ("new.json", "its schema is 2"),
        ("cut.json", "it is cut short"),
        ("other.json", "missing field"),
        ("a.oat", "is not a report"),
        ("absent.json", "cannot read"),
        ("app", "cannot read"),
    ] {
        sandbox.run(&format!("timings diff old.json {file}"), 3).says(file).says(cause);
    }
}
