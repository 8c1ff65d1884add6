//! `oatmill timings show`, and the summary of a report.

use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn a_saved_report_prints_as_it_did_and_then_in_detail() {
    let sandbox = Sandbox::new();
    let compile = "compile --only java.util.regex.* --target x86_64,riscv64 -o out --timings";
    let screen = sandbox.run(&format!("{compile} --timings-out a.json --timings-out a.html"), 0);
    let shown = sandbox.run("timings show a.json", 0);
    let details = shown.stdout.strip_prefix(&screen.stdout).expect(&shown.stdout);
    assert!(
        !screen.stdout.contains(" 0.00 s") && screen.stdout.contains(" µs"),
        "{}",
        screen.stdout
    );
    assert!(screen.lines("Targets:")[0].contains("s, riscv64 "));
    for part in ["calls_inlined (done)", "    RegisterAllocation\n", "  riscv64\n", "jrt:java.base"]
    {
        assert!(details.contains(part), "{part} in:\n{details}");
    }

    let report = sandbox.json("a.json");
    let sum = |rows: &Value, key| {
        rows.as_array().unwrap().iter().map(|it| it[key].as_f64().unwrap()).sum::<f64>()
    };
    let (targets, methods) = (&report["by_target"], &report["by_method"]);
    assert_eq!(sum(targets, "code_bytes"), sum(methods, "code_bytes"));
    assert!((0.3..1.0).contains(&(sum(targets, "seconds") / sum(methods, "seconds"))));
    for method in [&methods[0], &methods[99]] {
        assert!(
            (sum(&method["stages"], "seconds") - method["seconds"].as_f64().unwrap()).abs() < 1e-9
        );
        assert_eq!(method["stages"][0]["name"], method["worst_stage"]);
    }
    assert!(methods[100]["stages"].is_null());

    assert_eq!(sandbox.run("timings show a.json -o b.html -o b.summary.json", 0).stdout, "");
    assert!(sandbox.read("a.html") == sandbox.read("b.html"));
    let summary = sandbox.json("b.summary.json");
    let [listed, all] = [&summary, &report].map(|it| it["by_method"].as_array().unwrap().len());
    assert_eq!((listed, &summary["unlisted_methods"]), (100, &(all - 100).into()));
    assert_eq!(sandbox.run("timings show b.summary.json", 0).stdout, shown.stdout);
    sandbox.run("timings show a.json -o a.trace.json", 2).says("no timeline");
    sandbox.run("timings show a.html", 1).says("is not a report");
}
