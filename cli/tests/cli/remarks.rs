//! `--remarks`, and the counters that go with them. `tests/files/remarks` has their wording.

use std::collections::{BTreeMap, BTreeSet};

use oatmill_compiler::Pass;
use serde_json::Value;

use crate::sandbox::Sandbox;

const COMPILE: &str = "compile --only java.util.*Map* --only java.lang.Integer.* --only *.ProcessBuilder.* \
    --only java.util.Stack.* --only *.StreamOpFlag* --only java.util.Locale.* \
    --only java.util.Arrays.fill --profile hot.txt -o a.oat";

fn text(value: &Value) -> String {
    value.as_str().unwrap().trim_start_matches("MIROpt:").to_owned()
}

#[test]
fn every_pass_remarks_and_counts_the_same_with_any_threads_and_changes_no_code() {
    let sandbox = Sandbox::new();
    sandbox
        .write("hot.txt", "HLjava/util/Stack;->*\nHLjava/util/Arrays;->*\nHLjava/util/stream/*;->*\nHLjava/util/Locale;->*");
    sandbox.run(&format!("{COMPILE} --timings-out a.json"), 0);
    let plain = sandbox.read("a.oat");
    let remarks = |flags| {
        sandbox.run(&format!("{COMPILE} --remarks --remarks-format json {flags}"), 0).stdout
    };
    let lines = remarks("-j1");
    assert!(lines == remarks("-j3") && plain == sandbox.read("a.oat"));

    let mut made = BTreeMap::new();
    for remark in lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let places = remark["places"].as_array().unwrap();
        assert_eq!(places.last().unwrap()["method"], remark["method"]);
        // One without a place may sum up many events.
        let count = made
            .entry(["pass", "name", "outcome"].map(|key| text(&remark[key])))
            .or_insert(Some(0));
        *count = count.filter(|_| !places[0]["offset"].is_null()).map(|count| count + 1);
    }
    let (report, mut counting) = (sandbox.json("a.json"), BTreeSet::new());
    for row in report["stages"].as_array().unwrap() {
        for counter in row["counters"].as_array().into_iter().flatten() {
            let key = [text(&row["name"]), text(&counter["name"]), text(&counter["outcome"])];
            if let Some(count) = made.remove(&key).flatten() {
                assert_eq!(counter["count"], count, "{key:?}");
            }
            counting.extend((counter["outcome"] == "done").then(|| text(&row["name"])));
        }
    }
    assert!(made.keys().all(|key| key[1] == "trivial"), "{made:?}");
    for pass in Pass::all().filter(|pass| pass.takes_ir()) {
        assert!(counting.contains(pass.name()), "{pass} counts nothing that it did");
    }
}

#[test]
fn a_remark_names_its_line_and_the_calls_that_it_was_inlined_through() {
    let run = Sandbox::new()
        .run("compile --only java.util.HashMap.putVal --only java.util.Arrays.equals -o a.oat --remarks=inline,LICM", 0);
    let is_asked = |line: &&str| line.contains(": Inline ") || line.contains(": LICM ");
    assert_eq!(run.stdout.lines().find(|line| !is_asked(line)), None);
    let resize = "Inline missed: the call of java.util.HashMap.resize()";
    assert!(run.lines("java/util/HashMap.java:6").iter().any(|line| line.contains(resize)));
    assert!(run.stdout.contains(", inlined at java/util/Arrays.java:"), "{}", run.stdout);
}

#[test]
fn a_method_that_skips_the_pass_is_explained() {
    let sandbox = Sandbox::new();
    let compile = "compile app -o a.oat --opt quick --only *.total";
    sandbox.run(&format!("{compile} --remarks=GVN"), 0).says("--remarks=ChooseTier says why");
    let run = sandbox.run(&format!("{compile} --remarks=choosetier"), 0);
    assert!(run.stdout.contains("gets baseline code: the level is quick"), "{}", run.stdout);
    sandbox.run(&format!("{compile} --remarks=Nothing"), 2).says("no such pass");
}
