//! Writes a trace that `dmtracedump`, Perfetto and Android Studio all read.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::text::field;
use crate::{Clock, MAGIC, Measure, MethodName, Record, STREAMED, Summary, opcode};

/// `dmtracedump` has room for no greater id, and Android Studio takes one for negative.
pub const MAX_THREAD_ID: u16 = i16::MAX as u16;

const HEADER_SIZE: usize = 32;

/// A trace that is being made.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    clock: Clock,
    /// All that must wait for the end, unless the trace is a stream.
    held: Option<Held>,
    threads: BTreeMap<u16, String>,
    method_count: u32,
}

#[derive(Debug, Default)]
struct Held {
    method_lines: String,
    data: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Begins at `start`, in microseconds of the monotonic clock. A stream is written as it comes,
    /// and any other trace at its end.
    pub fn new(out: W, clock: Clock, is_stream: bool, start: u64) -> io::Result<Self> {
        let held = (!is_stream).then(Held::default);
        let mut writer = Self { out, clock, held, threads: BTreeMap::new(), method_count: 0 };
        let version = clock.version() | if is_stream { STREAMED } else { 0 };
        // Version 2 has no such field, but padding in its place.
        let record_size = if clock == Clock::Dual { clock.record_size() as u16 } else { 0 };
        let [version, size, record_size] =
            [version, HEADER_SIZE as u16, record_size].map(u16::to_le_bytes);
        let mut header = [MAGIC, &version, &size, &start.to_le_bytes(), &record_size].concat();
        header.resize(HEADER_SIZE, 0);
        writer.put(&[&header])?;
        Ok(writer)
    }

    /// Lists a method, and returns its id. The ids are the multiples of four, from zero on.
    pub fn add_method(&mut self, method: &MethodName) -> io::Result<u32> {
        let id = self.method_count * 4;
        self.method_count += 1;
        let line = method.to_line(id);
        match &mut self.held {
            Some(held) => held.method_lines += &line,
            None => self.define(opcode::METHOD, &[line.len() as u16], &line)?,
        }
        Ok(id)
    }

    /// Names a thread before its first record, or renames it.
    pub fn name_thread(&mut self, id: u16, name: &str) -> io::Result<()> {
        let name = field(name);
        if self.held.is_none() && self.threads.get(&id) != Some(&name) {
            self.define(opcode::THREAD, &[id, name.len() as u16], &name)?;
        }
        self.threads.insert(id, name);
        Ok(())
    }

    /// Adds an event. Only those of one thread need be in order.
    pub fn record(&mut self, Record { thread, method, action, moment }: Record) -> io::Result<()> {
        let [cpu, wall] = [moment.cpu, moment.wall].map(|time| (time as u32).to_le_bytes());
        let size = |measure| if self.clock.has(measure) { size_of::<u32>() } else { 0 };
        let (cpu, wall) = (&cpu[..size(Measure::Cpu)], &wall[..size(Measure::Wall)]);
        self.put(&[&thread.to_le_bytes(), &action.pack(method).to_le_bytes(), cpu, wall])
    }

    /// Completes the file.
    pub fn finish(mut self, summary: Summary) -> io::Result<()> {
        // `dmtracedump` refuses an empty list.
        if self.threads.is_empty() {
            self.name_thread(1, "")?;
        }
        if self.method_count == 0 {
            self.add_method(&MethodName::default())?;
        }
        let threads = self.threads.iter().map(|(id, name)| format!("{id}\t{name}\n"));
        let threads = String::from_iter(threads);
        let text = |count, methods: &str| {
            let summary = summary.section(self.clock, count);
            format!("{summary}*threads\n{threads}*methods\n{methods}*end\n")
        };
        if let Some(Held { method_lines, data }) = &self.held {
            let count = (data.len() - HEADER_SIZE) / self.clock.record_size();
            self.out.write_all(text(Some(count), method_lines).as_bytes())?;
            self.out.write_all(data)?;
        } else {
            let text = text(None, "");
            let length = (text.len() as u32).to_le_bytes();
            self.put(&[&[0, 0, opcode::SUMMARY], &length, text.as_bytes()])?;
        }
        self.out.flush()
    }

    fn define(&mut self, opcode: u8, numbers: &[u16], text: &str) -> io::Result<()> {
        let numbers = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
        self.put(&[&[0, 0, opcode], &numbers, text.as_bytes()])
    }

    fn put(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        parts.iter().try_for_each(|part| match &mut self.held {
            Some(held) => held.data.write_all(part),
            None => self.out.write_all(part),
        })
    }
}
