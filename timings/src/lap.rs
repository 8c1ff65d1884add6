//! The time of one piece of a job, such as one function.

use std::time::{Duration, Instant};

use crate::{Row, ledger};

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
        let outer = ledger::with_current(|ledger| ledger.begin_lap());
        let result = job();
        (result, outer.and_then(|outer| ledger::with_current(|ledger| ledger.end_lap(outer))?))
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
