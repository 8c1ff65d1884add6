//! One thread's account of one busy period.

use std::cell::{Cell, RefCell};
use std::ops::AddAssign;
use std::time::{Duration, Instant};

use crate::stopwatch::thread_cpu_time;
use crate::{Effect, Lap, Stretch, logger};

/// The number of a stage's span, or [`UNCLAIMED`].
pub(crate) type Account = usize;

const UNCLAIMED: Account = 0;

/// A stretch this long may hide a wait for a processor, and is rare enough to ask the system.
const LONG: Duration = Duration::from_micros(200);
/// Short waits go unnoticed, and must not pile up against the next long stretch.
const MAX_READING_AGE: Duration = Duration::from_millis(2);

/// What one account has gathered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) time: Duration,
    pub(crate) calls: u64,
    pub(crate) work: u64,
    pub(crate) effect: Option<Effect>,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.time += other.time;
        self.calls += other.calls;
        self.work = self.work.saturating_add(other.work);
        if let Some(effect) = other.effect {
            *self.effect.get_or_insert_default() += effect;
        }
    }
}

pub(crate) struct Ledger {
    tallies: Vec<Tally>,
    entered: Vec<Account>,
    settled_at: Instant,
    lap: Option<OpenLap>,
    /// The wall clock and the thread's CPU time, as last read together. The first lap starts this.
    reading: Option<(Instant, Duration)>,
    /// The names that laps have needed, by account, so that they seldom take the logger's lock.
    names: Vec<Option<&'static str>>,
}

/// A [`Lap`] that is being measured.
pub(crate) struct OpenLap {
    start: Instant,
    work: u64,
    times: Vec<Duration>,
    stretches: Vec<(Account, Instant, Instant)>,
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

#[inline]
pub(crate) fn with_current<R>(update: impl FnOnce(&mut Ledger) -> R) -> Option<R> {
    is_recording().then(|| CURRENT.with_borrow_mut(|current| current.as_mut().map(update)))?
}

/// Stops the clock of this thread's ledger and returns it, and starts that of `next`.
pub(crate) fn replace_current(mut next: Option<Ledger>) -> Option<Ledger> {
    with_current(Ledger::settle);
    if let Some(next) = &mut next {
        next.settled_at = Instant::now();
        next.reading = None;
    }
    IS_OPEN.set(next.is_some());
    CURRENT.replace(next)
}

impl Ledger {
    pub(crate) fn new() -> Self {
        Self {
            tallies: Vec::new(),
            entered: Vec::new(),
            settled_at: Instant::now(),
            lap: None,
            reading: None,
            names: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn enter(&mut self, account: Account) {
        self.settle();
        self.entered.push(account);
        self.tally(account).calls += 1;
    }

    /// Guards may be dropped in any order, or have been made under another ledger.
    #[inline]
    pub(crate) fn exit(&mut self, account: Account) {
        self.settle();
        if self.entered.pop_if(|innermost| *innermost == account).is_none()
            && let Some(depth) = self.entered.iter().rposition(|&entered| entered == account)
        {
            self.entered.remove(depth);
        }
    }

    pub(crate) fn add_work(&mut self, account: Account, work: u64) {
        *self.tally(account) += Tally { work, ..Tally::default() };
        self.add_to_lap(work);
    }

    pub(crate) fn add_effect(&mut self, account: Account, effect: Effect) {
        *self.tally(account).effect.get_or_insert_default() += effect;
        self.add_to_lap(effect.visits);
    }

    fn add_to_lap(&mut self, work: u64) {
        if let Some(lap) = &mut self.lap {
            lap.work = lap.work.saturating_add(work);
        }
    }

    /// Returns the lap that this one suspends.
    pub(crate) fn begin_lap(&mut self) -> Option<OpenLap> {
        self.settle();
        if self.reading.is_none_or(|(wall, _)| self.settled_at - wall > MAX_READING_AGE) {
            self.take_reading();
        }
        let start = self.settled_at;
        let times = vec![Duration::ZERO; self.tallies.len()];
        self.lap.replace(OpenLap { start, work: 0, times, stretches: Vec::new() })
    }

    pub(crate) fn end_lap(&mut self, outer: Option<OpenLap>) -> Option<Lap> {
        self.settle();
        let OpenLap { start, work, times, stretches } = std::mem::replace(&mut self.lap, outer)?;
        let mut name =
            |account| *grown(&mut self.names, account).get_or_insert_with(|| logger::name(account));
        let mut stages = Vec::with_capacity(times.len());
        let spent = times.into_iter().enumerate().filter(|(_, time)| !time.is_zero());
        stages.extend(spent.map(|(account, time)| (name(account), time)));
        let stretch = |(account, start, end)| Stretch { stage: name(account), start, end };
        let stretches = stretches.into_iter().map(stretch).collect();
        Some(Lap { start, end: self.settled_at, work, stages, stretches })
    }

    /// The tallies, indexed by account.
    pub(crate) fn into_tallies(self) -> Vec<Tally> {
        self.tallies
    }

    /// Gives the time since the clock was last read to the innermost stage.
    #[inline]
    fn settle(&mut self) {
        let now = Instant::now();
        let start = std::mem::replace(&mut self.settled_at, now);
        let (account, elapsed) = (self.entered.last().copied().unwrap_or(UNCLAIMED), now - start);
        self.tally(account).time += elapsed;
        let is_long = elapsed >= LONG;
        let running = if is_long { elapsed.saturating_sub(self.waited(now)) } else { elapsed };
        if let Some(lap) = &mut self.lap {
            *grown(&mut lap.times, account) += running;
            if is_long {
                lap.stretches.push((account, start, now));
            }
        }
    }

    /// How long the thread has been off its processor since the last reading.
    #[cold]
    fn waited(&mut self, now: Instant) -> Duration {
        let Some((wall, cpu)) = self.reading else { return Duration::ZERO };
        (now - wall).saturating_sub(self.take_reading().saturating_sub(cpu))
    }

    /// Returns the thread's CPU time. A busy system tends to switch threads when it is asked for
    /// that, so the call's own time goes to no account: it would swell whichever comes next.
    fn take_reading(&mut self) -> Duration {
        let cpu = thread_cpu_time();
        self.settled_at = Instant::now();
        self.reading = Some((self.settled_at, cpu));
        cpu
    }

    #[inline]
    fn tally(&mut self, account: Account) -> &mut Tally {
        grown(&mut self.tallies, account)
    }
}

/// An account's row in a table, which grows to have one.
#[inline]
fn grown<T: Clone + Default>(table: &mut Vec<T>, account: Account) -> &mut T {
    if account >= table.len() {
        table.resize(account + 1, T::default());
    }
    &mut table[account]
}
