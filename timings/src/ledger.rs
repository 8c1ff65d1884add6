//! One thread's account of one busy period.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use crate::cpu_clock::{CpuClock, LONG, Moment};
use crate::events::EventClock;
use crate::tally::Tally;
use crate::{Counter, Effect, Lap, Stretch, logger};

/// The number of a stage's span, or [`UNCLAIMED`].
pub(crate) type Account = usize;

const UNCLAIMED: Account = 0;

pub(crate) struct Ledger {
    clock: CpuClock,
    instructions: Option<EventClock>,
    tallies: Vec<Tally>,
    /// The sum of their times.
    nanoseconds: u64,
    innermost: Account,
    /// The stages around the innermost.
    outer: Vec<Account>,
    lap: Option<Box<OpenLap>>,
    /// The tables of the last lap, emptied.
    spare: Option<Box<OpenLap>>,
    /// The names that laps have needed, by account, so that they seldom take the logger's lock.
    names: Vec<Option<&'static str>>,
}

/// What becomes of the time between two stages of a lap that are within no other.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Handover {
    #[default]
    Timed,
    /// It goes to the second.
    Immediate,
}

/// A [`Lap`] that is being measured.
#[derive(Default)]
pub(crate) struct OpenLap {
    handover: Handover,
    start: Moment,
    work: u64,
    /// By account.
    nanoseconds: Vec<u64>,
    /// The accounts that have any.
    used: Vec<Account>,
    stretches: Vec<(Account, Moment, Moment)>,
}

thread_local! {
    static CURRENT: RefCell<Option<Ledger>> = const { RefCell::new(None) };
    /// Whether `CURRENT` holds a ledger. It has no destructor, so reading it is one load.
    static IS_OPEN: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is in [`Timings::record`](crate::Timings::record), and so whether a count
/// that takes time to make is of any use.
#[inline]
pub fn is_recording() -> bool {
    IS_OPEN.get()
}

/// The time that this thread's current [`record`](crate::Timings::record) had gathered when a
/// stage was last entered or left. It reads no clock.
#[inline]
pub fn recorded_time() -> Duration {
    Duration::from_nanos(with_current(|ledger| ledger.nanoseconds).unwrap_or_default())
}

#[inline]
pub(crate) fn with_current<R>(update: impl FnOnce(&mut Ledger) -> R) -> Option<R> {
    is_recording().then(|| CURRENT.with_borrow_mut(|current| current.as_mut().map(update)))?
}

/// Stops the clock of this thread's ledger, and returns it.
pub(crate) fn close() -> Option<Ledger> {
    with_current(Ledger::settle);
    IS_OPEN.set(false);
    CURRENT.take()
}

/// Makes a ledger this thread's.
pub(crate) fn open(ledger: Ledger) {
    CURRENT.set(Some(ledger));
    IS_OPEN.set(true);
}

impl Ledger {
    pub(crate) fn new(instructions: Option<EventClock>) -> Self {
        Self {
            clock: CpuClock::start(),
            instructions,
            tallies: Vec::new(),
            nanoseconds: 0,
            innermost: UNCLAIMED,
            outer: Vec::new(),
            lap: None,
            spare: None,
            names: Vec::new(),
        }
    }

    /// Leaves out all that has happened since it was closed.
    pub(crate) fn resumed(mut self) -> Self {
        self.clock.resume();
        self.instructions.as_mut().map(EventClock::split);
        self
    }

    #[inline]
    pub(crate) fn enter(&mut self, account: Account) {
        self.settle_unless_immediate();
        self.outer.push(std::mem::replace(&mut self.innermost, account));
        self.tally(account).calls += 1;
    }

    /// Guards may be dropped in any order, or have been made under another ledger.
    #[inline]
    pub(crate) fn exit(&mut self, account: Account) {
        self.settle();
        if self.innermost == account {
            self.innermost = self.outer.pop().unwrap_or(UNCLAIMED);
        } else if let Some(depth) = self.outer.iter().rposition(|&entered| entered == account) {
            self.outer.remove(depth);
        }
    }

    #[inline]
    pub(crate) fn add_work(&mut self, account: Account, work: u64) {
        let tally = self.tally(account);
        tally.work = tally.work.saturating_add(work);
        self.add_to_lap(work);
    }

    pub(crate) fn add_effect(&mut self, account: Account, effect: Effect) {
        *self.tally(account).effect.get_or_insert_default() += effect;
        self.add_to_lap(effect.visits);
    }

    pub(crate) fn add_count(&mut self, counter: &'static Counter, count: u64) {
        self.tally(self.innermost).add_count(counter, count);
    }

    fn add_to_lap(&mut self, work: u64) {
        if let Some(lap) = &mut self.lap {
            lap.work = lap.work.saturating_add(work);
        }
    }

    /// Returns the lap that this one suspends.
    pub(crate) fn begin_lap(&mut self, handover: Handover) -> Option<Box<OpenLap>> {
        self.settle();
        let mut lap = self.spare.take().unwrap_or_default();
        (lap.handover, lap.start, lap.work) = (handover, self.clock.now(), 0);
        self.lap.replace(lap)
    }

    /// Fills in `lap`, unless the one that is open was begun under another ledger.
    pub(crate) fn end_lap(&mut self, outer: Option<Box<OpenLap>>, lap: &mut Lap) -> Option<()> {
        self.settle_unless_immediate();
        let open = self.spare.insert(std::mem::replace(&mut self.lap, outer)?);
        let instant = |moment| self.clock.instant(moment);
        let mut name =
            |account| *grown(&mut self.names, account).get_or_insert_with(|| logger::name(account));
        let mut time = |account: Account| std::mem::take(&mut open.nanoseconds[account]);
        lap.stages.clear();
        lap.stages.extend(open.used.drain(..).map(|it| (name(it), Duration::from_nanos(time(it)))));
        lap.stretches.clear();
        lap.stretches.extend(open.stretches.drain(..).map(|(account, start, end)| Stretch {
            stage: name(account),
            start: instant(start),
            end: instant(end),
        }));
        (lap.start, lap.end, lap.work) =
            (instant(open.start), instant(self.clock.now()), open.work);
        Some(())
    }

    /// The tallies, indexed by account.
    pub(crate) fn into_tallies(self) -> Vec<Tally> {
        self.tallies
    }

    #[inline]
    fn settle_unless_immediate(&mut self) {
        let is_immediate = |lap: &OpenLap| lap.handover == Handover::Immediate;
        if self.innermost != UNCLAIMED || !self.lap.as_deref().is_some_and(is_immediate) {
            self.settle();
        }
    }

    /// Gives the time since the clock was last read to the innermost stage.
    #[inline]
    fn settle(&mut self) {
        let (account, start) = (self.innermost, self.clock.now());
        let running = self.clock.split();
        let tally = grown(&mut self.tallies, account);
        tally.nanoseconds += running;
        self.nanoseconds += running;
        if let Some(instructions) = &mut self.instructions {
            tally.instructions += instructions.split();
        }
        let Some(lap) = self.lap.as_mut().filter(|_| running > 0) else { return };
        let sum = grown(&mut lap.nanoseconds, account);
        if *sum == 0 {
            lap.used.push(account);
        }
        *sum += running;
        if running >= LONG {
            lap.stretches.push((account, start, self.clock.now()));
        }
    }

    #[inline]
    fn tally(&mut self, account: Account) -> &mut Tally {
        grown(&mut self.tallies, account)
    }
}

/// An account's row in a table, which grows to have one.
#[inline]
pub(crate) fn grown<T: Default>(table: &mut Vec<T>, account: Account) -> &mut T {
    if account >= table.len() {
        table.resize_with(account + 1, T::default);
    }
    &mut table[account]
}
