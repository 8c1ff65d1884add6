//! Method traces, `perf` and `gdb`.

mod command;
mod exact;
mod sampled;
mod thread_dump;
mod tools;

use std::sync::LazyLock;

pub(crate) use command::with_small_trace;
use oatmill_trace_file::{Call, Measure, Trace};

use crate::sandbox::{ClassFiles, Sandbox, class_files};

static CLASSES: LazyLock<ClassFiles> =
    LazyLock::new(|| class_files(&["tracing/Counted.java", "tracing/Hot.java"]));

/// It has the programs in the folder `traced`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_classes("traced", &CLASSES);
    sandbox
}

/// The calls of the methods whose names start so, each with its caller's name.
fn calls_of(trace: &Trace<'_>, measure: Measure, start: &str) -> Vec<(Call, String)> {
    let names = Vec::from_iter(trace.methods.iter().map(ToString::to_string));
    let mut found = Vec::new();
    for (_, calls) in trace.calls(measure) {
        let mut stack: Vec<&str> = Vec::new();
        for call in calls {
            stack.truncate(call.depth);
            if names[call.method].starts_with(start) {
                found.push((call, stack.last().copied().unwrap_or_default().to_owned()));
            }
            stack.push(&names[call.method]);
        }
    }
    found
}
