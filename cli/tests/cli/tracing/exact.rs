//! `run -Xmethod-trace` records every call.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use oatmill_tests::output_of;
use oatmill_trace_file::{Clock, Measure, Trace};

use super::{calls_of, sandbox};
use crate::sandbox::Sandbox;

/// The calls that `Counted` makes of each method, and how many of them throw.
const COUNTS: [(&str, &str, usize, usize); 10] = [
    ("Counted.work", "()V", 3, 0),
    ("Counted.relay", "(I)I", 600, 450),
    ("Counted.risky", "(I)I", 600, 450),
    ("Counted.empty", "()V", 450, 0),
    ("Counted.fibonacci", "(I)I", 1973, 0),
    ("Counted.loop", "()J", 1, 0),
    ("Counted.value", "()I", 5000, 0),
    // An intrinsic, and two natives that have short ways.
    ("java.lang.Long.reverse", "(J)J", 5000, 0),
    ("java.lang.StrictMath.sqrt", "(D)D", 500, 0),
    ("java.lang.reflect.Array.getLength", "(Ljava/lang/Object;)I", 500, 0),
];

#[track_caller]
fn assert_counts(trace: &Trace<'_>) {
    assert!(!trace.summary.has_overflowed && !trace.is_cut_short);
    for (name, descriptor, count, thrown) in COUNTS {
        let calls = calls_of(trace, Measure::Wall, &format!("{name}{descriptor}"));
        let found = (calls.len(), calls.iter().filter(|(call, _)| call.has_thrown).count());
        assert_eq!(found, (count, thrown), "{name}");
    }
}

/// Checks that `dmtracedump` finds those counts, and an exit for every entry.
#[track_caller]
fn assert_dmtracedump_agrees(sandbox: &Sandbox) {
    let dump = |flags: &[&str]| {
        output_of(Command::new("dmtracedump").args(flags).arg(sandbox.path("oatmill.trace")))
    };
    // A method's own line is `[INDEX] PERCENT% CALLS+RECURSIVE TIME NAME DESCRIPTOR`.
    let profile = dump(&[]);
    let counts = profile.lines().filter(|line| line.starts_with('[')).filter_map(|line| {
        let [_, _, calls, _, name, descriptor] = *Vec::from_iter(line.split_whitespace()) else {
            return None;
        };
        let calls = calls.split('+').map(|count| count.parse::<usize>().unwrap()).sum::<usize>();
        Some(((name, descriptor), calls))
    });
    let counts = BTreeMap::from_iter(counts);
    for (name, descriptor, count, _) in COUNTS {
        assert_eq!(counts.get(&(name, descriptor)), Some(&count), "{name}");
    }
    let events = dump(&["-o"]);
    let [entries, exits, unwinds] =
        [" ent ", " xit ", " unr "].map(|it| events.matches(it).count());
    assert_eq!(entries, exits + unwinds);
}

#[test]
fn counts_are_exact_however_the_code_runs() {
    let sandbox = sandbox();
    for (way, compiled) in [
        ("-Xint", &[][..]),
        ("-Xjitthreshold:100 -Xbatch --verify-ir", &["Counted.risky", "Counted.loop"]),
    ] {
        let line = format!("-Xmethod-trace -verbose:jit {way} -cp traced Counted return");
        let run = sandbox.launch(&line, 0);
        compiled.iter().for_each(|method| _ = run.says(method));
        assert_counts(&Trace::parse(&sandbox.read("oatmill.trace")).unwrap());
        assert_dmtracedump_agrees(&sandbox);
    }
}

#[test]
fn each_clock_and_layout_is_written() {
    let sandbox = sandbox();
    for (flags, start, clock) in [
        ("-Xprofile:wallclock", &b"*version\n2\n"[..], Clock::Wall),
        ("-Xprofile:threadcpuclock", b"*version\n2\n", Clock::ThreadCpu),
        ("-Xmethod-trace-stream -Xmethod-trace-file-size:1", b"SLOW\xf3", Clock::Dual),
    ] {
        sandbox.launch(&format!("{flags} -Xusejit:false -cp traced Counted return"), 0);
        let bytes = sandbox.read("oatmill.trace");
        let trace = Trace::parse(&bytes).unwrap();
        assert!(bytes.starts_with(start) && trace.clock == clock, "{flags}");
        assert_counts(&trace);
        let names = Vec::from_iter(trace.threads.values().map(|thread| thread.name.as_str()));
        for name in ["main", "plain", r"tab\u0009and\u000aline <&>", "?"] {
            assert!(names.contains(&name), "{names:?}");
        }
        if clock != Clock::Dual {
            assert_dmtracedump_agrees(&sandbox);
        }
    }
}

#[test]
fn the_trace_is_complete_however_the_program_ends() {
    let sandbox = sandbox();
    let launcher = |how| sandbox.launcher(&format!("-Xmethod-trace -cp traced Counted {how}"));
    for (how, status) in [("exit", 3), ("throw", 1), ("wait", 130)] {
        let mut child = launcher(how).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        if BufReader::new(child.stdout.take().unwrap()).lines().next().is_some() {
            output_of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
        }
        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert_dmtracedump_agrees(&sandbox);
        let bytes = sandbox.read("oatmill.trace");
        let [(end, _)] = calls_of(&Trace::parse(&bytes).unwrap(), Measure::Wall, "Counted.end")[..]
        else {
            panic!("it ends once");
        };
        assert_eq!(end.has_thrown, how == "throw");
    }
}

#[test]
fn a_stack_overflow_unwinds_every_call() {
    let sandbox = sandbox();
    for way in ["-Xint", "-Xjitthreshold:500 -Xbatch"] {
        let line = format!("-Xprofile:wallclock -Xss128k {way} -cp traced Counted overflow");
        let depth: usize = sandbox.launch(&line, 0).stdout.trim().parse().unwrap();
        let bytes = sandbox.read("oatmill.trace");
        let trace = Trace::parse(&bytes).unwrap();
        let dives = calls_of(&trace, Measure::Wall, "Counted.dive");
        assert!(dives.len() == depth && dives.iter().all(|(call, _)| call.has_thrown), "{way}");
        let printings = calls_of(&trace, Measure::Wall, "java.io.PrintStream.println(I)");
        assert!(printings[0].1.starts_with("Counted.end"), "{way}");
    }
}

#[test]
fn a_full_buffer_is_flagged() {
    let sandbox = sandbox();
    let line = "-Xmethod-trace-file:small -Xmethod-trace-file-size:1400 -cp traced Counted return";
    sandbox.launch(line, 0).says("lacks its later events");
    let text = String::from_utf8_lossy(&sandbox.read("small")).into_owned();
    assert!(
        text.contains("\ndata-file-overflow=true\n") && text.contains("\nnum-method-calls=100\n")
    );
    output_of(Command::new("dmtracedump").arg(sandbox.path("small")));
    sandbox.run("trace small", 0).says("its buffer was full");
}

#[test]
fn a_trace_that_cannot_be_written_is_reported() {
    let sandbox = sandbox();
    let launch = |flags, status| sandbox.launch(&format!("{flags} -cp traced Hot 1 0"), status);
    launch("-Xmethod-trace-file:absent/a", 1).says("cannot write the method trace: \"absent/a\"");
    let full = launch("-Xmethod-trace-file:/dev/full -Xmethod-trace-stream", 0);
    assert_eq!(full.says("warning: cannot write the method trace").stdout, "done\n");
    launch("-Xmethod-trace-file:", 2).says("needs a file");
    launch("-Xmethod-trace-sample:0", 2).says("needs a number of microseconds");
    launch("-Xprofile:sundial", 2).says("needs wallclock");
}
