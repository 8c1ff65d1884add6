//! `run -Xmethod-trace-sample` finds where the time goes, in any code.

use std::process::Command;

use oatmill_tests::output_of;
use oatmill_trace_file::{Measure, Trace};

use super::{calls_of, sandbox};

#[test]
fn samples_find_the_hot_method_and_its_inlined_caller() {
    let sandbox = sandbox();
    for (way, times) in
        [("--aot", 10_000), ("--no-oat -Xbatch", 10_000), ("--no-oat -Xusejit:false", 600)]
    {
        sandbox.launch(&format!("-Xmethod-trace-sample {way} -cp traced Hot {times} 200"), 0);
        output_of(Command::new("dmtracedump").arg(sandbox.path("oatmill.trace")));
        let bytes = sandbox.read("oatmill.trace");
        let trace = Trace::parse(&bytes).unwrap();
        assert_eq!(trace.summary.sampling_interval, Some(5000));
        let time = |measure, name, caller: &str| -> u64 {
            let calls = calls_of(&trace, measure, name).into_iter();
            calls.filter(|it| it.1.starts_with(caller)).map(|it| it.0.inclusive).sum()
        };
        let [hot, all] = [("Hot.crunch", "Hot.step"), ("Hot.repeat", "")]
            .map(|(name, caller)| time(Measure::Cpu, name, caller));
        assert!(hot > all / 2, "{way}: {hot} of {all}");
        // The thread that ends the process has used CPU before, as the main thread.
        assert!(time(Measure::Cpu, "java.lang.Thread.<init>", "") < all / 2, "{way}");
        // A blocked thread is seen where it waits, and uses no CPU there.
        let [cpu, wall] =
            [Measure::Cpu, Measure::Wall].map(|it| time(it, "java.lang.Thread.sleep", "Hot.rest"));
        assert!(cpu < wall / 2, "{way}: {cpu} of {wall}");
    }
}

#[test]
fn sampling_changes_no_result() {
    let sandbox = sandbox();
    sandbox.launch("-Xmethod-trace-sample:50 -Xgc-stress:20 --aot -cp traced Counted exit", 3);
    output_of(Command::new("dmtracedump").arg(sandbox.path("oatmill.trace")));
    // No sample is taken of this run, and its trace can still be read.
    sandbox.launch("-Xmethod-trace-sample:900000000 -cp traced Hot 0 0", 0);
    output_of(Command::new("dmtracedump").arg(sandbox.path("oatmill.trace")));
}
