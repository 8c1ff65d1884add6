//! Where all threads' events meet: it gives out the ids of methods and threads, and has the file.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter};

use oatmill_trace_file::{MAX_THREAD_ID, MethodName, Moment, Record, Summary, Writer};
use rustc_hash::FxHashMap;

use crate::execution::prelude::*;
use crate::ground::config::TraceOptions;

/// The name of an id that more than one thread has had.
const SHARED_NAME: &str = "(several threads)";

/// A thread's id in the trace. Once all have been used, a new thread goes on in that of an old one.
#[derive(Clone, Copy, Default)]
pub(super) struct Lane {
    pub(super) id: u16,
    /// The time of its last event.
    pub(super) now: Moment,
    is_shared: bool,
}

pub(super) struct Sink {
    /// After an error nothing more is written, and the program goes on.
    writer: io::Result<Writer<BufWriter<File>>>,
    /// The id of each method that has had an event, by its record.
    methods: FxHashMap<u32, u32>,
    lane_count: u16,
    /// Those whose threads have ended, the oldest first.
    free_lanes: VecDeque<Lane>,
    /// Whether a thread has found no lane.
    has_overflowed: bool,
}

impl Sink {
    pub(super) fn new(file: File, options: &TraceOptions, start: u64) -> io::Result<Self> {
        Ok(Self {
            writer: Ok(Writer::new(BufWriter::new(file), options.clock, options.is_stream, start)?),
            methods: FxHashMap::default(),
            lane_count: 0,
            free_lanes: VecDeque::new(),
            has_overflowed: false,
        })
    }

    pub(super) fn claim(&mut self, name: &str) -> Option<Lane> {
        let lane = if self.lane_count < MAX_THREAD_ID {
            self.lane_count += 1;
            Some(Lane { id: self.lane_count, ..Lane::default() })
        } else {
            self.free_lanes.pop_front().map(|lane| Lane { is_shared: true, ..lane })
        };
        self.has_overflowed |= lane.is_none();
        lane.inspect(|&lane| self.name(lane, name))
    }

    pub(super) fn release(&mut self, lane: Lane, last_name: Option<&str>) {
        last_name.into_iter().for_each(|name| self.name(lane, name));
        self.free_lanes.push_back(lane);
    }

    /// Writes records that name their methods by address.
    pub(super) fn take(&mut self, batch: &[Record]) {
        let methods = &mut self.methods;
        attempt(&mut self.writer, |writer| {
            batch.iter().try_for_each(|&record| {
                let method = match methods.get(&record.method) {
                    Some(&id) => id,
                    None => {
                        // SAFETY: a track puts a method's record there.
                        let method =
                            Method::of_record(unsafe { RecordAddress::from_bits(record.method) });
                        let id = writer.add_method(&describe(method))?;
                        *methods.entry(record.method).or_insert(id)
                    }
                };
                writer.record(Record { method, ..record })
            })
        });
    }

    pub(super) fn finish(self, summary: Summary) -> io::Result<()> {
        let has_overflowed = summary.has_overflowed || self.has_overflowed;
        self.writer?.finish(Summary { has_overflowed, ..summary })
    }

    fn name(&mut self, lane: Lane, name: &str) {
        let name = if lane.is_shared { SHARED_NAME } else { name };
        attempt(&mut self.writer, |writer| writer.name_thread(lane.id, name));
    }
}

fn attempt<W>(writer: &mut io::Result<W>, write: impl FnOnce(&mut W) -> io::Result<()>) {
    if let Ok(Err(error)) = writer.as_mut().map(write) {
        *writer = Err(error);
    }
}

fn describe(method: Method) -> MethodName {
    let (named, declared) = (method.reference(), method.declared());
    MethodName {
        class: named.class.dotted().to_string(),
        name: named.name.to_string(),
        descriptor: named.ty.to_string(),
        file: declared.class().source_file().unwrap_or_default().to_string(),
        line: declared.code().ok().flatten().and_then(|code| code.line(0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_used_again_only_once_all_have_been_used() {
        let file = File::create("/dev/null").unwrap();
        let mut sink = Sink::new(file, &TraceOptions::default(), 0).unwrap();
        let (first, now) = (sink.claim("first").unwrap(), Moment { cpu: 5, wall: 7 });
        sink.release(Lane { now, ..first }, None);
        assert!((2..=MAX_THREAD_ID).all(|id| sink.claim("other").unwrap().id == id));
        let again = sink.claim("late").unwrap();
        assert!(again.id == first.id && again.now == now && again.is_shared);
        assert!(!sink.has_overflowed);
        assert!(sink.claim("one too many").is_none() && sink.has_overflowed);
    }
}
