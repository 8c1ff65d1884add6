//! The lines of text in a trace: its summary, and the names of threads and methods.

use std::fmt::{self, Display, Write};

use crate::Clock;

/// A longer name is cut. A stream has 16 bits for the length of a method's whole line.
const MAX_NAME: usize = 4000;

const OVERFLOW: &str = "data-file-overflow";
const CLOCK: &str = "clock";
const ELAPSED: &str = "elapsed-time-usec";
const CLOCK_COST: &str = "clock-call-overhead-nsec";
const PROCESS: &str = "pid";
/// Not one of ART's keys. Other readers pass over it.
const SAMPLING: &str = "sampling-interval-usec";

/// What a trace says of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Whether events were dropped for lack of room.
    pub has_overflowed: bool,
    /// How long it ran, in microseconds.
    pub elapsed: u64,
    /// What it takes to read the clocks, in nanoseconds.
    pub clock_cost: u64,
    /// The process's id.
    pub process: u32,
    /// The microseconds between samples, if it is known to be made of those.
    pub sampling_interval: Option<u64>,
}

impl Summary {
    /// The first section. A stream does not count its records.
    pub(crate) fn section(self, clock: Clock, record_count: Option<usize>) -> impl Display {
        fmt::from_fn(move |f| {
            writeln!(f, "*version\n{}", clock.version())?;
            writeln!(f, "{OVERFLOW}={}\n{CLOCK}={}", self.has_overflowed, clock.name())?;
            writeln!(f, "{ELAPSED}={}", self.elapsed)?;
            record_count.iter().try_for_each(|count| writeln!(f, "num-method-calls={count}"))?;
            writeln!(f, "{CLOCK_COST}={}\nvm=art\n{PROCESS}={}", self.clock_cost, self.process)?;
            self.sampling_interval.iter().try_for_each(|it| writeln!(f, "{SAMPLING}={it}"))
        })
    }

    /// Takes in a line of that section.
    pub(crate) fn read(&mut self, line: &str, clock: &mut Option<Clock>) {
        let Some((key, value)) = line.split_once('=') else { return };
        let clocks = [Clock::Wall, Clock::ThreadCpu, Clock::Dual];
        match key {
            OVERFLOW => self.has_overflowed = value == "true",
            CLOCK => *clock = clocks.into_iter().find(|clock| clock.name() == value),
            ELAPSED => self.elapsed = value.parse().unwrap_or(0),
            CLOCK_COST => self.clock_cost = value.parse().unwrap_or(0),
            PROCESS => self.process = value.parse().unwrap_or(0),
            SAMPLING => self.sampling_interval = value.parse().ok(),
            _ => {}
        }
    }
}

/// A method as a trace lists it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MethodName {
    /// Such as `java.lang.String`.
    pub class: String,
    /// Such as `charAt`.
    pub name: String,
    /// Such as `(I)C`.
    pub descriptor: String,
    /// Its source file, or nothing.
    pub file: String,
    /// Its first line there.
    pub line: Option<u32>,
}

impl MethodName {
    /// It has all six fields, since `dmtracedump` takes five for four.
    pub(crate) fn to_line(&self, id: u32) -> String {
        let fields = [&self.class, &self.name, &self.descriptor, &self.file];
        let line = self.line.map_or(-1, i64::from);
        format!("{id:#x}\t{}\t{line}\n", fields.map(|it| field(it)).join("\t"))
    }

    pub(crate) fn from_line(line: &str) -> Option<(u32, Self)> {
        let mut fields = line.split('\t');
        let id = u32::from_str_radix(fields.next()?.trim_start_matches("0x"), 16).ok()?;
        let mut next = || printable(fields.next().unwrap_or_default());
        // Dalvik wrote the slashes of a class's internal name.
        let class = next().replace('/', ".");
        let (name, descriptor, file, line) = (next(), next(), next(), next().parse().ok());
        Some((id, Self { class, name, descriptor, file, line }))
    }
}

/// `java.lang.String.charAt(I)C`.
impl Display for MethodName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.name.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}{}", self.class, self.name, self.descriptor)
    }
}

/// A name as a field of a line. Neither Perfetto nor `dmtracedump` can read an empty one.
pub(crate) fn field(name: &str) -> String {
    if name.is_empty() { "?".to_owned() } else { printable(name) }
}

/// Spells as `\uXXXX` what would end a field or a line, be obeyed by a terminal or be refused by XML.
pub(crate) fn printable(name: &str) -> String {
    let mut text = String::with_capacity(name.len().min(MAX_NAME));
    for c in name.chars() {
        if text.len() >= MAX_NAME {
            break;
        } else if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') {
            write!(text, "\\u{:04x}", u32::from(c)).expect("a string takes any write");
        } else {
            text.push(c);
        }
    }
    text
}
