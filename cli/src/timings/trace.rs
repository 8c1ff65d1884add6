//! The report in the Trace Event Format, which Perfetto and `chrome://tracing` open.
//!
//! Each thread has a track. A phase of the job holds the methods that were compiled in it, and a
//! method holds the stages that ran long in it.

use std::cmp::Reverse;
use std::io::{self, Write};

use oatmill_compiler::{Interval, Report};
use serde::Serialize;

const PROCESS: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'r> {
    trace_events: Vec<Event<'r>>,
    display_time_unit: &'static str,
}

#[derive(Serialize)]
struct Event<'r> {
    name: &'r str,
    cat: &'static str,
    /// `X` for a slice of time, `M` for a name.
    ph: char,
    pid: u32,
    tid: usize,
    /// In microseconds, as `dur` is. Whole ones, so that no rounding puts a slice outside its parent.
    ts: u64,
    dur: u64,
    args: Details<'r>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details<'r> {
    None {},
    Name { name: String },
    Method { bytecode_bytes: u64, code_bytes: u64, worst_stage: &'r str },
}

impl<'r> Event<'r> {
    fn slice(name: &'r str, cat: &'static str, interval: Interval, args: Details<'r>) -> Self {
        let [ts, end] = [interval.start, interval.end].map(|seconds| (seconds * 1e6) as u64);
        let tid = track(interval.worker);
        Self { name, cat, ph: 'X', pid: PROCESS, tid, ts, dur: end - ts, args }
    }

    fn label(kind: &'r str, tid: usize, name: String) -> Self {
        let args = Details::Name { name };
        Self { name: kind, cat: "__metadata", ph: 'M', pid: PROCESS, tid, ts: 0, dur: 0, args }
    }
}

fn track(worker: Option<usize>) -> usize {
    worker.map_or(1, |worker| worker + 2)
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let methods = report.by_method.iter().map(|method| {
        let details = Details::Method {
            bytecode_bytes: method.bytecode_bytes,
            code_bytes: method.code_bytes,
            worst_stage: method.worst_stage,
        };
        Event::slice(&method.name, "method", method.interval, details)
    });
    let activities = report.timeline.iter();
    let activities =
        activities.map(|it| Event::slice(it.name, "stage", it.interval, Details::None {}));
    let mut slices: Vec<_> = methods.chain(activities).collect();
    // Viewers want a slice to come before those within it.
    slices.sort_by_key(|slice| (slice.ts, Reverse(slice.dur)));

    let mut events = vec![
        Event::label("process_name", track(None), "oatmill compile".to_owned()),
        Event::label("thread_name", track(None), "main".to_owned()),
    ];
    let worker = |index| Event::label("thread_name", track(Some(index)), format!("worker {index}"));
    events.extend((0..report.threads).map(worker).chain(slices));
    out.write_all(&serde_json::to_vec(&Trace { trace_events: events, display_time_unit: "ms" })?)
}
