//! Named counts of what a stage did or declined to do.

use serde::{Deserialize, Serialize};

use crate::ledger;

/// A kind of event, to be kept in a `static`.
#[derive(Debug)]
pub struct Counter {
    name: &'static str,
    outcome: Outcome,
}

/// What came of a chance to improve something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It was taken.
    Done,
    /// It was declined.
    Missed,
}

/// A [`Counter`]'s sum in one stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Count {
    /// The counter's name.
    pub name: String,
    /// The counter's outcome.
    pub outcome: Outcome,
    /// The sum.
    pub count: u64,
}

impl Counter {
    /// Counters of the same name and outcome share a sum.
    pub const fn new(name: &'static str, outcome: Outcome) -> Self {
        Self { name, outcome }
    }

    /// Its name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its outcome.
    pub const fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Counts for the innermost stage. Outside [`Timings::record`](crate::Timings::record) it does
    /// nothing.
    #[inline]
    pub fn add(&'static self, count: u64) {
        if count > 0 {
            ledger::with_current(|ledger| ledger.add_count(self, count));
        }
    }
}

impl Outcome {
    /// `done` or `missed`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Missed => "missed",
        }
    }
}
