//! Method traces, `perf` and `gdb`.

mod command;
mod exact;
mod sampled;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(crate) use command::with_small_trace;
use oatmill_tests::{compile_sources, scratch};
use oatmill_traces::{Call, Measure, Trace};

use crate::sandbox::Sandbox;

const PROGRAMS: [&str; 2] = ["Counted", "Hot"];

static CLASSES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let (folder, own) =
        (scratch(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/tracing"));
    let made = compile_sources(&PROGRAMS.map(|it| own.join(format!("{it}.java"))), folder.path());
    let read = |(made, name): (Result<PathBuf, _>, _)| {
        fs::read(made.unwrap().join(format!("{name}.class"))).unwrap()
    };
    made.into_iter().zip(PROGRAMS).map(read).collect()
});

/// It has the programs in the folder `traced`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, class) in PROGRAMS.iter().zip(&*CLASSES) {
        sandbox.write(&format!("traced/{name}.class"), class);
    }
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
