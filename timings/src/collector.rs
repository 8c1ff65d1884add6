//! The sum of all threads' ledgers.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::ledger::{self, Ledger, Tally};
use crate::{Breakdown, Row, logger};

/// Collects the time of stages on any number of threads. Collectors are independent of each other
/// and of the program's `tracing` subscriber.
#[derive(Debug, Default)]
pub struct Timings {
    totals: Mutex<Vec<Tally>>,
}

impl Timings {
    /// A collector that has recorded nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `job` and accounts for all of the time it takes on this thread, even if it panics.
    ///
    /// The clock is the wall's, so leave waiting for other threads outside. A `record` within
    /// another suspends the outer one: no time is counted twice.
    pub fn record<R>(&self, job: impl FnOnce() -> R) -> R {
        let _period = Period { timings: self, outer: ledger::replace_current(Some(Ledger::new())) };
        job()
    }

    /// The sum of every `record` that has ended.
    pub fn breakdown(&self) -> Breakdown {
        let mut by_name = BTreeMap::from([(Row::OTHER, Tally::default())]);
        for (account, &tally) in self.totals().iter().enumerate() {
            if tally != Tally::default() {
                *by_name.entry(logger::name(account)).or_default() += tally;
            }
        }
        Breakdown::new(by_name.into_iter().collect())
    }

    fn totals(&self) -> MutexGuard<'_, Vec<Tally>> {
        self.totals.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A call of [`Timings::record`], which ends when this is dropped.
struct Period<'a> {
    timings: &'a Timings,
    outer: Option<Ledger>,
}

impl Drop for Period<'_> {
    fn drop(&mut self) {
        let Some(ledger) = ledger::replace_current(self.outer.take()) else { return };
        let tallies = ledger.into_tallies();
        let mut totals = self.timings.totals();
        let accounts = totals.len().max(tallies.len());
        totals.resize(accounts, Tally::default());
        totals.iter_mut().zip(tallies).for_each(|(total, tally)| *total += tally);
    }
}
