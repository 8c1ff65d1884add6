//! The Trace Event Format, which Perfetto and `chrome://tracing` open.

use std::io::{self, Write};

use serde::Serialize;

const PROCESS: u32 = 1;

/// A stretch of one thread's time, with details of the type `A`.
#[derive(Serialize)]
pub(crate) struct Slice<'a, A> {
    pub(crate) name: &'a str,
    #[serde(rename = "cat")]
    pub(crate) category: &'static str,
    #[serde(rename = "tid")]
    pub(crate) thread: usize,
    /// In microseconds, as `length` is. Whole ones, so that no rounding puts it outside its parent.
    #[serde(rename = "ts")]
    pub(crate) start: u64,
    #[serde(rename = "dur")]
    pub(crate) length: u64,
    #[serde(rename = "args")]
    pub(crate) details: A,
}

#[derive(Serialize)]
struct Event<'a, A> {
    /// `X` for a slice of time, `M` for a name.
    ph: char,
    pid: u32,
    #[serde(flatten)]
    slice: Slice<'a, A>,
}

#[derive(Serialize)]
struct Label<'a> {
    name: &'a str,
}

/// Writes one process and its named threads. A slice must come before those within it.
pub(crate) fn write<'a, A: Serialize>(
    process: &str,
    threads: impl IntoIterator<Item = (usize, impl AsRef<str>)>,
    slices: impl IntoIterator<Item = Slice<'a, A>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    put(out, "{\"traceEvents\":[\n", 'M', label("process_name", 1, process))?;
    for (thread, name) in threads {
        put(out, ",\n", 'M', label("thread_name", thread, name.as_ref()))?;
    }
    slices.into_iter().try_for_each(|slice| put(out, ",\n", 'X', slice))?;
    out.write_all(b"\n],\"displayTimeUnit\":\"ms\"}\n")
}

fn label<'a>(kind: &'a str, thread: usize, name: &'a str) -> Slice<'a, Label<'a>> {
    let details = Label { name };
    Slice { name: kind, category: "__metadata", thread, start: 0, length: 0, details }
}

fn put<A: Serialize>(
    out: &mut dyn Write,
    before: &str,
    ph: char,
    slice: Slice<'_, A>,
) -> io::Result<()> {
    out.write_all(before.as_bytes())?;
    out.write_all(&serde_json::to_vec(&Event { ph, pid: PROCESS, slice })?)
}
