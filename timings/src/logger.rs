//! The `tracing` layer that turns entries and exits of spans into exclusive time.
//!
//! The recorded spans belong to a dispatcher of their own, which is never a default. So the program
//! remains free to install any subscriber.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Metadata, Span, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

use crate::Row;
use crate::callsite::Callsite;
use crate::ledger::{self, Account};

static DISPATCH: LazyLock<Dispatch> =
    LazyLock::new(|| Dispatch::new(ExclusiveTime.with_subscriber(Numbering::default())));

static NAMES: Mutex<Vec<(Account, &str)>> = Mutex::new(Vec::new());

pub(crate) fn new_span(callsite: &'static Callsite) -> Span {
    let span = callsite.span_in(&DISPATCH);
    names().extend(span.id().map(|id| (account(&id), callsite.name())));
    span
}

pub(crate) fn account(span: &Id) -> Account {
    span.into_u64() as Account
}

/// The name of the row to which an account belongs.
pub(crate) fn name(account: Account) -> &'static str {
    let names = names();
    let found = names.iter().find(|(named, _)| *named == account);
    found.map_or(Row::OTHER, |(_, name)| name)
}

fn names() -> MutexGuard<'static, Vec<(Account, &'static str)>> {
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

struct ExclusiveTime;

impl<S: Subscriber> Layer<S> for ExclusiveTime {
    /// Its spans are handed to it. To ask for any would turn on every other span's test.
    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::OFF)
    }

    fn on_enter(&self, span: &Id, _: Context<'_, S>) {
        ledger::with_current(|ledger| ledger.enter(account(span)));
    }

    fn on_exit(&self, span: &Id, _: Context<'_, S>) {
        ledger::with_current(|ledger| ledger.exit(account(span)));
    }
}

/// Numbers spans from 1 and stores nothing. The usual `Registry` counts references on every entry,
/// which costs as much as the clock and makes threads contend.
#[derive(Default)]
struct Numbering(AtomicU64);

impl Subscriber for Numbering {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        false
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::OFF)
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(self.0.fetch_add(1, Ordering::Relaxed) + 1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
