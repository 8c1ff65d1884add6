//! What a pass did or declined, placed in the source.

use std::fmt;

use oatmill_ir::{Function, Position, Program};
use oatmill_passes::remarks;
use oatmill_timings::Outcome;
use serde::Serialize;

use crate::printable;

/// One thing that a pass did or declined. It prints as one line that is safe on a terminal, and
/// serialises as `--remarks-format json` has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// The method that was being compiled, such as `java.lang.Math.abs(I)I`.
    pub method: String,
    /// The pass's name, or `ChooseTier`.
    pub pass: &'static str,
    /// Whether it was done.
    pub outcome: Outcome,
    /// The counter that it adds to in the timing report.
    pub name: &'static str,
    /// What happened, and why.
    pub message: String,
    /// Where it happened, and then each call through which that place was inlined.
    pub places: Vec<Place>,
}

/// A place in a method.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The method.
    pub method: String,
    /// The offset in its bytecode. There is none for a remark on the whole method.
    pub offset: Option<u32>,
    /// Its source file, below the folders of its package, if the class says.
    pub file: Option<String>,
    /// The line there, if the class says.
    pub line: Option<u32>,
}

impl Remark {
    pub(crate) fn new(
        pass: &'static str,
        remarks::Remark { counter, position, message }: remarks::Remark,
        function: &Function<'_>,
        program: &dyn Program,
    ) -> Self {
        let place = |at: Position| {
            let (method, offset) = function.locate(at);
            let (file, line) = program.source(method, offset);
            let class = method.class.dotted().to_string().replace('.', "/");
            let folder = &class[..class.rfind('/').map_or(0, |slash| slash + 1)];
            let file = file.map(|file| format!("{folder}{file}"));
            Place { method: method.to_string(), offset: position.and(Some(offset)), file, line }
        };
        let caller = |&at: &Position| function.inlined_at(at).map(|inlined| inlined.call);
        let places = std::iter::successors(Some(position.unwrap_or_default()), caller);
        Self {
            method: function.method.to_string(),
            pass,
            outcome: counter.outcome(),
            name: counter.name(),
            message,
            places: places.map(place).collect(),
        }
    }
}

/// Such as `a/A.java:7: Inline missed: MESSAGE [in a.A.f()V, inlined at a/A.java:3]`.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { method, pass, outcome, message, places, .. } = self;
        let mut places = places.iter();
        let mut line = places.next().map(|place| format!("{place}: ")).unwrap_or_default();
        line += &format!("{pass} {}: {message} [in {method}", outcome.name());
        line.extend(places.map(|call| format!(", inlined at {call}")));
        write!(f, "{}]", printable(&line))
    }
}

/// `FILE:LINE`, or else `METHOD@OFFSET`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line, self.offset) {
            (Some(file), Some(line), _) => write!(f, "{file}:{line}"),
            (_, _, Some(offset)) => write!(f, "{}@{offset}", self.method),
            _ => f.write_str(&self.method),
        }
    }
}
