//! `oatmill trace` sums a trace up and draws it.

use oatmill_trace_file::{Action, Clock, MethodName, Moment, Record, Summary, Writer};
use serde_json::json;

use crate::sandbox::Sandbox;

const HOSTILE: &str = "</title><script>alert(1)</script>&\x1b[2J\u{ffff}";

/// `main` calls `walk`, which calls itself, and then a method with a hostile name, which throws.
/// Wall time passes twice as fast as CPU time.
pub(crate) fn with_small_trace(clock: Clock) -> Sandbox {
    use Action::*;
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, clock, false, 0).unwrap();
    let [main, walk, odd] = ["main", "walk", HOSTILE].map(|name| {
        let [class, name, descriptor] = ["app.Main", name, "()V"].map(String::from);
        writer.add_method(&MethodName { class, name, descriptor, ..MethodName::default() }).unwrap()
    });
    writer.name_thread(1, HOSTILE).unwrap();
    for (method, action, milliseconds) in [
        (main, Enter, 0),
        (walk, Enter, 1),
        (walk, Enter, 3),
        (walk, Exit, 6),
        (walk, Exit, 7),
        (odd, Enter, 7),
        (odd, Unwind, 9),
        (main, Exit, 10),
    ] {
        let moment = Moment { cpu: milliseconds * 1000, wall: milliseconds * 2000 };
        writer.record(Record { thread: 1, method, action, moment }).unwrap();
    }
    writer.finish(Summary::default()).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("a.trace", bytes);
    sandbox
}

#[test]
fn the_table_counts_the_time_of_recursion_once() {
    let sandbox = with_small_trace(Clock::Dual);
    let table = r"10.000 ms of CPU time

        Exclusive ms         Inclusive ms       Calls  Method
        6.000  60.0%         6.000  60.0%           2  app.Main.walk()V
        2.000  20.0%        10.000 100.0%           1  app.Main.main()V
        2.000  20.0%         2.000  20.0%           1  app.Main.</title><script>alert(1)</script>&\u001b[2J\uffff()V
";
    assert_eq!(sandbox.run("trace a.trace", 0).stdout, table);
    assert!(sandbox.run("trace a.trace --clock wall", 0).stdout.starts_with("20.000 ms of wall"));
}

#[test]
fn the_timeline_has_a_slice_for_each_call() {
    let sandbox = with_small_trace(Clock::Dual);
    sandbox.run("trace a.trace -o a.trace.json", 0);
    let timeline = sandbox.json("a.trace.json");
    let events = timeline["traceEvents"].as_array().unwrap();
    let slices = events.iter().filter(|event| event["ph"] == "X");
    let slices =
        Vec::from_iter(slices.map(|it| json!([it["tid"], it["ts"], it["dur"], it["args"]])));
    let expected = [
        json!([1, 0, 20_000, {}]),
        json!([1, 2000, 12_000, {}]),
        json!([1, 6000, 6000, {}]),
        json!([1, 14_000, 4000, {"threw": true}]),
    ];
    assert_eq!(slices, expected);
    assert!(events.iter().any(|event| event["name"] == "thread_name" && event["tid"] == 1));
}

#[test]
fn what_cannot_be_shown_is_named() {
    let sandbox = with_small_trace(Clock::Wall);
    sandbox.run("trace a.trace --clock cpu", 1).says("has no CPU time");
    sandbox.run("trace a.trace -o a.png", 2).says("must end in .svg or .trace.json");
    sandbox.run("trace a.trace -o a.trace/a.svg", 1).says("a.trace/a.svg");
    sandbox.run("trace absent", 1).says("cannot read \"absent\"");
    sandbox.run("trace /dev/zero", 1).says("it is not a method trace");
    let bytes = sandbox.read("a.trace");
    sandbox.write("cut.trace", &bytes[..bytes.len() - 1]);
    let cut = sandbox.run("trace cut.trace -o cut.svg", 0);
    assert!(cut.says("the file is cut short").stdout.starts_with("18.000 ms of wall time"));
}
