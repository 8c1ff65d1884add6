//! The sum of all threads' ledgers.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use perf_event::events::Event;

use crate::events::{self, EventClock};
use crate::ledger::{self, Ledger};
use crate::tally::Tally;
use crate::{Breakdown, Row, logger};

/// Collects the time of stages on any number of threads. Collectors are independent of each other
/// and of the program's `tracing` subscriber.
#[derive(Debug, Default)]
pub struct Timings {
    totals: Mutex<Vec<Tally>>,
    event: Option<Event>,
}

impl Timings {
    /// A collector that has recorded nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that also fills in [`Row::instructions`], if the kernel will count them. That takes a
    /// system call at each entry and exit, which swells the times.
    pub fn counting_instructions() -> Option<Self> {
        Self::counting(events::INSTRUCTIONS)
    }

    fn counting(event: Event) -> Option<Self> {
        EventClock::start(event.clone()).ok()?;
        Some(Self { event: Some(event), ..Self::default() })
    }

    /// Runs `job` and accounts for all of the CPU time it takes on this thread, even if it panics.
    ///
    /// Time in which the thread sleeps or waits for a processor belongs to no stage. A `record`
    /// within another suspends the outer one: no time is counted twice.
    pub fn record<R>(&self, job: impl FnOnce() -> R) -> R {
        let _period = Period { timings: self, outer: ledger::close() };
        ledger::open(Ledger::new(self.event.clone().and_then(|it| EventClock::start(it).ok())));
        job()
    }

    /// The sum of every `record` that has ended.
    pub fn breakdown(&self) -> Breakdown {
        let mut by_name = BTreeMap::from([(Row::OTHER, Tally::default())]);
        for (account, tally) in self.totals().iter().enumerate() {
            if !tally.is_empty() {
                *by_name.entry(logger::name(account)).or_default() += tally;
            }
        }
        Breakdown::of_tallies(by_name)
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
        let tallies = ledger::close().map(Ledger::into_tallies).unwrap_or_default();
        let mut totals = self.timings.totals();
        for (account, tally) in tallies.iter().enumerate() {
            *ledger::grown(&mut totals, account) += tally;
        }
        drop(totals);
        if let Some(outer) = self.outer.take() {
            ledger::open(outer.resumed());
        }
    }
}

#[cfg(test)]
mod tests {
    use perf_event::events::Software;

    use super::*;
    use crate::Stage;

    /// Many virtual machines count no instructions, but every kernel counts page faults.
    #[test]
    fn the_kernels_events_go_to_the_innermost_stage() {
        static IDLE: Stage = Stage::new("Idle");
        static TOUCH: Stage = Stage::new("Touch");
        let timings = Timings::counting(Software::PAGE_FAULTS.into()).unwrap();
        timings.record(|| {
            let _idling = IDLE.enter();
            let _touching = TOUCH.enter();
            std::hint::black_box(vec![1_u8; 256 << 20]);
        });
        let breakdown = timings.breakdown();
        let events = |name| breakdown.row(name).unwrap().instructions.unwrap_or_default();
        assert!(events("Touch") >= 100 && events("Idle") < 20, "{breakdown:?}");
    }
}
