//! Reads versions 1 to 3, buffered or streamed.
//!
//! A trace is often cut short, by a full disk or a process that was killed. All that is whole
//! before the cut is read.

use std::collections::{BTreeMap, HashMap};

use crate::text::printable;
use crate::{Action, Clock, MAGIC, Measure, MethodName, STREAMED, Summary, opcode};

const FIRST_LINE: &[u8] = b"*version";

/// Why bytes are no trace that can be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum ReadError {
    #[error("it is not a method trace")]
    Foreign,
    #[error("it has version {0}, and only 1 to 3 can be read")]
    Version(u16),
    #[error("it ends before its records begin")]
    CutShort,
    #[error("its binary header is damaged")]
    Header,
    #[error("its line {0:?} names no method")]
    MethodLine(String),
    #[error("its stream has the unknown operation {0}")]
    Operation(u8),
}

/// A trace, whose records stay in the bytes that it was read from.
#[derive(Debug, Default)]
pub struct Trace<'a> {
    /// The clocks that it read.
    pub clock: Clock,
    /// What it says of itself.
    pub summary: Summary,
    /// Whether it ends within a record, or is a stream without a summary.
    pub is_cut_short: bool,
    /// Those that it lists or that have a record, by id.
    pub threads: BTreeMap<u16, Thread<'a>>,
    /// Those that it lists or that have a record.
    pub methods: Vec<MethodName>,
    /// The place in `methods` of each id.
    places: HashMap<u32, usize>,
    header: Header,
    named_clock: Option<Clock>,
}

/// A thread of a [`Trace`].
#[derive(Debug, Default)]
pub struct Thread<'a> {
    /// It has no control characters.
    pub name: String,
    /// The stretches of the file that hold its records.
    runs: Vec<&'a [u8]>,
}

/// The binary header.
#[derive(Clone, Copy, Debug, Default)]
struct Header {
    version: u16,
    /// Of a record's first field.
    thread_size: usize,
    record_size: usize,
}

/// What is left of a file.
#[derive(Clone, Copy)]
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, size: usize) -> Option<&'a [u8]> {
        self.0.split_off(..size)
    }

    fn number(&mut self, size: usize) -> Option<usize> {
        self.take(size).map(|bytes| little_endian(bytes) as usize)
    }

    /// Bytes that follow their number, which has this size.
    fn counted(&mut self, size: usize) -> Option<&'a [u8]> {
        self.number(size).and_then(|count| self.take(count))
    }

    fn line(&mut self) -> Option<String> {
        self.take(self.0.iter().position(|&byte| byte == b'\n')? + 1).map(text)
    }
}

#[inline]
fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

fn text(line: &[u8]) -> String {
    String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']).to_owned()
}

impl Header {
    const LEAST_SIZE: usize = 16;

    /// Leaves the input at the first record.
    fn read(input: &mut Input<'_>, flags: u16) -> Result<Self, ReadError> {
        let start = input.take(Self::LEAST_SIZE).ok_or(ReadError::CutShort)?;
        let [version, size] = [4, 6].map(|at| little_endian(&start[at..at + 2]) as u16);
        let more = usize::from(size).checked_sub(Self::LEAST_SIZE);
        let more = more.filter(|_| start.starts_with(MAGIC)).ok_or(ReadError::Header)?;
        let mut more = Input(input.take(more).ok_or(ReadError::CutShort)?);
        let version = version & !flags;
        let (thread_size, record_size) = match version {
            1 => (1, 9),
            2 => (2, 10),
            3 => (2, more.number(2).filter(|&size| size >= 10).ok_or(ReadError::Header)?),
            _ => return Err(ReadError::Version(version)),
        };
        Ok(Self { version, thread_size, record_size })
    }
}

impl<'a> Trace<'a> {
    /// Takes time and memory in proportion to the bytes.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let mut trace = match bytes {
            _ if bytes.starts_with(FIRST_LINE) => Self::buffered(Input(bytes))?,
            _ if bytes.starts_with(MAGIC) => Self::streamed(Input(bytes))?,
            _ => return Err(ReadError::Foreign),
        };
        let Header { version, record_size, .. } = trace.header;
        let has_two_times = version == 3 && record_size >= Clock::Dual.record_size();
        trace.clock = match trace.named_clock {
            Some(Clock::Dual) | None if has_two_times => Clock::Dual,
            Some(Clock::ThreadCpu) => Clock::ThreadCpu,
            _ => Clock::Wall,
        };
        trace.name_the_unlisted();
        Ok(trace)
    }

    fn buffered(mut input: Input<'a>) -> Result<Self, ReadError> {
        let mut trace = Self::default();
        trace.read_sections(&mut input)?;
        trace.header = Header::read(&mut input, 0)?;
        while trace.read_run(&mut input).is_some() {}
        trace.is_cut_short = !input.0.is_empty();
        Ok(trace)
    }

    fn streamed(mut input: Input<'a>) -> Result<Self, ReadError> {
        let header = Header::read(&mut input, STREAMED)?;
        let read = |record_size| {
            let mut trace = Self { header: Header { record_size, ..header }, ..Self::default() };
            trace.is_cut_short = trace.read_stream(input).transpose()?.is_none();
            Ok(trace)
        };
        let is_whole = |read: &Result<Self, _>| read.as_ref().is_ok_and(|it| !it.is_cut_short);
        let plain = read(header.record_size);
        // Older releases of ART pad the records of one clock to the size of those of two.
        if header.version == 2 && !is_whole(&plain) {
            let padded = read(Clock::Dual.record_size());
            if is_whole(&padded) || plain.is_err() {
                return padded;
            }
        }
        plain
    }

    /// There is no outcome if the input ends too soon.
    fn read_stream(&mut self, mut input: Input<'a>) -> Option<Result<(), ReadError>> {
        loop {
            if input.0.first_chunk()? != &[0, 0] {
                self.read_run(&mut input)?;
                continue;
            }
            match input.take(3)?[2] {
                opcode::METHOD => {
                    if let Err(error) = self.read_method(&text(input.counted(2)?)) {
                        return Some(Err(error));
                    }
                }
                opcode::THREAD => {
                    self.name_thread(input.number(2)? as u16, &text(input.counted(2)?));
                }
                opcode::SUMMARY => return Some(self.read_sections(&mut Input(input.counted(4)?))),
                unknown => return Some(Err(ReadError::Operation(unknown))),
            }
        }
    }

    /// Reads as far as the next record of another thread, unless there is no whole record.
    fn read_run(&mut self, input: &mut Input<'a>) -> Option<()> {
        let Header { thread_size, record_size, .. } = self.header;
        let mut ids = input.0.chunks_exact(record_size).map(|record| &record[..thread_size]);
        let id = ids.next()?;
        let run = input.take(record_size * (1 + ids.take_while(|&next| next == id).count()))?;
        self.threads.entry(little_endian(id) as u16).or_default().runs.push(run);
        Some(())
    }

    fn read_sections(&mut self, input: &mut Input<'_>) -> Result<(), ReadError> {
        let mut section = String::new();
        while section != "*end" {
            let line = input.line().ok_or(ReadError::CutShort)?;
            match section.as_str() {
                _ if line.starts_with('*') => section = line,
                _ if line.is_empty() => {}
                "*version" => self.summary.read(&line, &mut self.named_clock),
                "*threads" => self.read_thread(&line),
                "*methods" => self.read_method(&line)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// ART does not escape a name, so a line that has no id is the rest of the one before.
    fn read_thread(&mut self, line: &str) {
        let Some((id, name)) = line.split_once('\t') else { return };
        // The id is the system's, of which a record has the low 16 bits.
        if let Ok(id) = id.parse::<u32>() {
            self.name_thread(id as u16, name);
        }
    }

    fn name_thread(&mut self, id: u16, name: &str) {
        self.threads.entry(id).or_default().name = printable(name);
    }

    fn read_method(&mut self, line: &str) -> Result<(), ReadError> {
        let refusal = || ReadError::MethodLine(line.chars().take(40).collect());
        let (id, method) = MethodName::from_line(line).ok_or_else(refusal)?;
        self.places.insert(id, self.methods.len());
        self.methods.push(method);
        Ok(())
    }

    fn name_the_unlisted(&mut self) {
        for (id, thread) in &mut self.threads {
            if thread.name.is_empty() {
                thread.name = format!("(thread {id})");
            }
            for record in thread.records(self.header) {
                let (_, id) = Action::unpack(little_endian(&record[..4]));
                self.places.entry(id).or_insert_with(|| {
                    let class = format!("(method {id:#x})");
                    self.methods.push(MethodName { class, ..MethodName::default() });
                    self.methods.len() - 1
                });
            }
        }
    }

    /// The action, the method's place and the time of each of a thread's records.
    pub(crate) fn events(
        &self,
        thread: &Thread<'_>,
        measure: Measure,
    ) -> impl Iterator<Item = (Action, usize, u32)> {
        let time = if (self.clock, measure) == (Clock::Dual, Measure::Wall) { 8 } else { 4 };
        thread.records(self.header).map(move |record| {
            let (action, id) = Action::unpack(little_endian(&record[..4]));
            (action, self.places[&id], little_endian(&record[time..time + 4]))
        })
    }
}

impl Thread<'_> {
    /// Each without its thread's id.
    fn records(&self, header: Header) -> impl Iterator<Item = &[u8]> {
        let records = self.runs.iter().flat_map(move |run| run.chunks_exact(header.record_size));
        records.map(move |record| &record[header.thread_size..])
    }
}
