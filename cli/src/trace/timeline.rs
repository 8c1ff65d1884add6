//! A method trace as a Perfetto trace, with a slice for each call.

use std::io::{self, Write};

use oatmill_trace_file::{Call, Measure, Trace};
use serde::Serialize;

use crate::perfetto::{self, Slice};

#[derive(Serialize)]
struct Details {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    threw: bool,
}

pub(super) fn write(trace: &Trace<'_>, measure: Measure, out: &mut dyn Write) -> io::Result<()> {
    let names = Vec::from_iter(trace.methods.iter().map(ToString::to_string));
    let slice = |thread: u16, call: Call| Slice {
        name: &names[call.method],
        category: "method",
        thread: thread.into(),
        start: call.start,
        length: call.inclusive,
        details: Details { threw: call.has_thrown },
    };
    let slices = trace.calls(measure);
    let slices = slices.flat_map(|(id, calls)| calls.into_iter().map(move |call| slice(id, call)));
    let threads = trace.threads.iter().map(|(&id, thread)| (id.into(), &thread.name));
    perfetto::write(&format!("process {}", trace.summary.process), threads, slices, out)
}
