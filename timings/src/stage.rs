//! The named parts into which time is split.

use std::marker::PhantomData;
use std::sync::OnceLock;

use tracing::level_filters::LevelFilter;
use tracing::span::{Entered, EnteredSpan};
use tracing::{Level, Span};

use crate::callsite::Callsite;
use crate::ledger::{self, Ledger};
use crate::{Effect, logger};

/// A part of the job, to be kept in a `static`. Stages of the same name share a row.
#[derive(Debug)]
pub struct Stage {
    callsite: Callsite,
    /// The one span that all recorded entries share.
    span: OnceLock<Span>,
}

impl Stage {
    /// A stage whose row has this name.
    pub const fn new(name: &'static str) -> Self {
        Self { callsite: Callsite::new(name), span: OnceLock::new() }
    }

    /// The name of its row.
    pub const fn name(&self) -> &'static str {
        self.callsite.name()
    }

    /// Claims this thread's time until the guard is dropped, less that of stages entered meanwhile,
    /// if the thread is in [`Timings::record`](crate::Timings::record). The program's `tracing`
    /// subscriber, if it takes the level `TRACE`, sees a span of the stage's name.
    #[inline]
    pub fn enter(&'static self) -> StageGuard {
        let is_heard = Level::TRACE <= LevelFilter::current();
        let heard = is_heard.then(|| self.callsite.enter_in_default()).flatten();
        let recorded = self.recorded_span().map(Span::enter);
        StageGuard { _recorded: recorded, _heard: heard, _same_thread: PhantomData }
    }

    /// Counts work in a unit that does not vary between runs, such as instructions visited. The
    /// stage need not be entered. Outside [`Timings::record`](crate::Timings::record) it does nothing.
    #[inline]
    pub fn add_work(&'static self, work: u64) {
        self.book(|ledger, account| ledger.add_work(account, work));
    }

    /// Adds to the stage's [`Row::effect`](crate::Row::effect), as [`Self::add_work`] does to its work.
    pub fn add_effect(&'static self, effect: Effect) {
        self.book(|ledger, account| ledger.add_effect(account, effect));
    }

    #[inline]
    fn book(&'static self, update: impl FnOnce(&mut Ledger, ledger::Account)) {
        if let Some(id) = self.recorded_span().and_then(Span::id) {
            ledger::with_current(|ledger| update(ledger, logger::account(&id)));
        }
    }

    #[inline]
    fn recorded_span(&'static self) -> Option<&'static Span> {
        ledger::is_recording().then(|| self.span.get_or_init(|| logger::new_span(&self.callsite)))
    }
}

/// Leaves its [`Stage`] when dropped.
#[derive(Debug)]
#[must_use = "the stage ends when its guard is dropped"]
pub struct StageGuard {
    _recorded: Option<Entered<'static>>,
    _heard: Option<Box<EnteredSpan>>,
    _same_thread: PhantomData<*const ()>,
}
