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
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn a_pass_that_is_turned_on_fails_and_names_the_methods() {
    let sandbox = sandbox_with_report();
    sandbox.run("compile app -o a.oat --disable-pass BBOpt --timings-out less.json", 0);
    let run = sandbox.run("timings diff less.json old.json --fail-over 10", 1);
    run.says("counts rose by more than 10%").says("MIROpt:BBOpt: visits from 0 to ");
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
        sandbox.run(&format!("timings diff old.json {file}"), 1).says(file).says(cause);
    }
}
