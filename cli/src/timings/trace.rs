//! The report as a Perfetto trace.
//!
//! Each thread has a track. A phase of the job holds the methods that were compiled in it, and a
//! method holds the stages that ran long in it.

use std::cmp::Reverse;
use std::io::{self, Write};

use oatmill_compiler::{Interval, Report};
use serde::Serialize;

use crate::perfetto::{self, Slice};

#[derive(Serialize)]
#[serde(untagged)]
enum Details<'r> {
    None {},
    Method { bytecode_bytes: u64, code_bytes: u64, worst_stage: &'r str },
}

fn slice<'r>(
    name: &'r str,
    category: &'static str,
    interval: Interval,
    details: Details<'r>,
) -> Slice<'r, Details<'r>> {
    let [start, end] = [interval.start, interval.end].map(|seconds| (seconds * 1e6) as u64);
    Slice { name, category, thread: track(interval.worker), start, length: end - start, details }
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
        slice(&method.name, "method", method.interval, details)
    });
    let activities = report.timeline.iter();
    let activities = activities.map(|it| slice(it.name, "stage", it.interval, Details::None {}));
    let mut slices: Vec<_> = methods.chain(activities).collect();
    slices.sort_by_key(|slice| (slice.start, Reverse(slice.length)));

    let workers = (0..report.threads).map(|index| (track(Some(index)), format!("worker {index}")));
    let threads = [(track(None), "main".to_owned())].into_iter().chain(workers);
    perfetto::write("oatmill compile", threads, slices, out)
}
