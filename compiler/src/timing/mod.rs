//! What a timed job measures besides its stages' time: passes' effects, methods and workers.

mod clock;
mod details;
mod effect;
mod method_log;
mod methods;
mod view;

pub(crate) use clock::Clock;
pub(crate) use effect::Meter;
pub(crate) use method_log::MethodLog;
pub(crate) use methods::sum_up;
use oatmill_timings::names::{self, Name};
use serde::{Deserialize, Serialize};

/// So many of the slowest methods have their time by stage.
pub(crate) const DETAILED_METHODS: usize = 100;

/// What one compiled method took. Those of hidden classes are among them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodTiming {
    /// Such as `java.lang.Math.abs(I)I`.
    pub name: String,
    /// Its place in [`Report::by_input`](crate::Report::by_input).
    pub input: usize,
    /// Its place in [`Report::by_package`](crate::Report::by_package).
    pub package: usize,
    /// `optimized`, `baseline` or `trivial`. There is none in a job without a target.
    #[serde(default, deserialize_with = "names::optional_name")]
    pub tier: Option<Name>,
    /// The size of its bytecode.
    pub bytecode_bytes: u64,
    /// Its code and literal data before any is shared, summed over the targets.
    pub code_bytes: u64,
    /// The CPU time that it took.
    pub seconds: f64,
    /// The stage that took most of that.
    #[serde(deserialize_with = "names::name")]
    pub worst_stage: Name,
    /// The time of that stage.
    pub worst_stage_seconds: f64,
    /// The work and the visits of all stages, which do not vary between runs.
    pub work: u64,
    /// Its stages, the slowest first, if it is among the hundred slowest methods.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageTiming>,
    /// Where and when it was compiled.
    #[serde(skip)]
    pub interval: Interval,
}

/// One stage's part in one method.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageTiming {
    /// The name of its row.
    #[serde(deserialize_with = "names::name")]
    pub name: Name,
    /// Its CPU time.
    pub seconds: f64,
}

/// The sum over the methods of one input, package, tier or target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupTiming {
    /// A file, a folder or `jrt:MODULE`; a dotted package name, which may be empty; a tier; or an
    /// instruction set.
    pub name: String,
    /// How many methods it has in [`Report::by_method`](crate::Report::by_method).
    pub methods: u64,
    /// Their bytecode.
    pub bytecode_bytes: u64,
    /// Their code.
    pub code_bytes: u64,
    /// Their time.
    pub seconds: f64,
}

/// How busy one worker was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorkerTiming {
    /// The part of [`Report::wall_seconds`](crate::Report::wall_seconds) in which it had work.
    pub busy_seconds: f64,
    /// How many methods it compiled.
    pub methods: u64,
}

/// A time on one thread, in seconds of the wall clock since the job began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The worker's place in [`Report::workers`](crate::Report::workers), or `None` for the
    /// thread that called the job.
    pub worker: Option<usize>,
    /// When it began.
    pub start: f64,
    /// When it ended.
    pub end: f64,
}

/// What a thread was doing for a while.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// A phase of the job, such as `Compile`, or a stage that ran long within one method.
    pub name: &'static str,
    /// Where and when.
    pub interval: Interval,
}
