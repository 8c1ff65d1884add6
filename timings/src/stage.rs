//! The named parts into which time is split.

use std::marker::PhantomData;
use std::sync::OnceLock;

use tracing::Span;
use tracing::span::Entered;

use crate::{Effect, ledger, logger};

/// A part of the job, to be kept in a `static`. Stages of the same name share a row.
#[derive(Debug)]
pub struct Stage {
    name: &'static str,
    span: OnceLock<Span>,
}

impl Stage {
    /// A stage whose row has this name.
    pub const fn new(name: &'static str) -> Self {
        Self { name, span: OnceLock::new() }
    }

    /// The name of its row.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Claims this thread's time until the guard is dropped, less that of stages entered meanwhile.
    /// Outside [`Timings::record`](crate::Timings::record) it does nothing.
    #[inline]
    pub fn enter(&'static self) -> StageGuard {
        StageGuard { _entered: self.recorded_span().map(Span::enter), _same_thread: PhantomData }
    }

    /// Counts work in a unit that does not vary between runs, such as instructions visited. The
    /// stage need not be entered. Outside [`Timings::record`](crate::Timings::record) it does nothing.
    #[inline]
    pub fn add_work(&'static self, work: u64) {
        if let Some(id) = self.recorded_span().and_then(Span::id) {
            ledger::with_current(|ledger| ledger.add_work(logger::account(&id), work));
        }
    }

    /// Adds to the stage's [`Row::effect`](crate::Row::effect), as [`Self::add_work`] does to its work.
    pub fn add_effect(&'static self, effect: Effect) {
        if let Some(id) = self.recorded_span().and_then(Span::id) {
            ledger::with_current(|ledger| ledger.add_effect(logger::account(&id), effect));
        }
    }

    #[inline]
    fn recorded_span(&'static self) -> Option<&'static Span> {
        ledger::is_recording().then(|| self.span.get_or_init(|| logger::new_span(self.name)))
    }
}

/// Leaves its [`Stage`] when dropped.
#[derive(Debug)]
#[must_use = "the stage ends when its guard is dropped"]
pub struct StageGuard {
    _entered: Option<Entered<'static>>,
    _same_thread: PhantomData<*const ()>,
}
