//! The time of one piece of a job, such as one function.

use std::time::{Duration, Instant};

use crate::Row;
use crate::ledger::{self, Handover};

/// The CPU time that one piece of a job took, stage by stage.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lap {
    /// When it began.
    pub start: Instant,
    /// When it ended.
    pub end: Instant,
    /// The work and the [visits](crate::Effect::visits) that stages counted meanwhile.
    pub work: u64,
    /// The time of each stage that ran, by name.
    pub stages: Vec<(&'static str, Duration)>,
    /// Each time that a stage ran for 0.2 ms or more with no other within it, in order.
    pub stretches: Vec<Stretch>,
}

/// A time in which one stage ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stretch {
    /// The stage's name.
    pub stage: &'static str,
    /// When it began.
    pub start: Instant,
    /// When it ended.
    pub end: Instant,
}

impl Lap {
    /// Runs `job`, whose time also counts in the [breakdown](crate::Timings::breakdown) as usual.
    /// Outside [`Timings::record`](crate::Timings::record) there is no lap. A lap within another
    /// suspends the outer one.
    #[inline]
    pub fn measure<R>(job: impl FnOnce() -> R) -> (R, Option<Self>) {
        let outer = ledger::with_current(|ledger| ledger.begin_lap(Handover::Timed));
        let result = job();
        let end = |outer| {
            let mut lap = Self::empty();
            ledger::with_current(|ledger| ledger.end_lap(outer, &mut lap))?.map(|()| lap)
        };
        (result, outer.and_then(end))
    }

    fn empty() -> Self {
        let now = Instant::now();
        Self { start: now, end: now, work: 0, stages: Vec::new(), stretches: Vec::new() }
    }

    /// The time of all its stages.
    pub fn time(&self) -> Duration {
        self.stages.iter().map(|&(_, time)| time).sum()
    }

    /// The stage that took longest, and its time.
    pub fn worst_stage(&self) -> (&'static str, Duration) {
        let worst = self.stages.iter().copied().max_by_key(|&(_, time)| time);
        worst.unwrap_or((Row::OTHER, Duration::ZERO))
    }
}

/// Measures small pieces by the thousand, each of which is one stage straight after another.
///
/// It costs less than [`Lap::measure`] in two ways. It keeps its memory. And a stage that is within no
/// other starts when the last one ended, which saves reading the clock: the moment between the two
/// goes to that stage, and not to the row `Other`.
#[derive(Debug)]
pub struct LapTimer(Lap);

impl LapTimer {
    /// One that has measured nothing.
    pub fn new() -> Self {
        Self(Lap::empty())
    }

    /// Like [`Lap::measure`].
    #[inline]
    pub fn measure<R>(&mut self, job: impl FnOnce() -> R) -> (R, Option<&Lap>) {
        let outer = ledger::with_current(|ledger| ledger.begin_lap(Handover::Immediate));
        let result = job();
        let ended =
            outer.and_then(|it| ledger::with_current(|ledger| ledger.end_lap(it, &mut self.0))?);
        (result, ended.map(|()| &self.0))
    }
}

impl Default for LapTimer {
    fn default() -> Self {
        Self::new()
    }
}
