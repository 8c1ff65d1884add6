//! One thread's account of one busy period.

use std::cell::{Cell, RefCell};
use std::ops::AddAssign;
use std::time::{Duration, Instant};

/// The number of a stage's span, or [`UNCLAIMED`].
pub(crate) type Account = usize;

const UNCLAIMED: Account = 0;

/// What one account has gathered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) time: Duration,
    pub(crate) calls: u64,
    pub(crate) work: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.time += other.time;
        self.calls += other.calls;
        self.work = self.work.saturating_add(other.work);
    }
}

pub(crate) struct Ledger {
    tallies: Vec<Tally>,
    entered: Vec<Account>,
    settled_at: Instant,
}

thread_local! {
    static CURRENT: RefCell<Option<Ledger>> = const { RefCell::new(None) };
    /// Whether `CURRENT` holds a ledger. It has no destructor, so reading it is one load.
    static IS_OPEN: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub(crate) fn is_open() -> bool {
    IS_OPEN.get()
}

#[inline]
pub(crate) fn with_current(update: impl FnOnce(&mut Ledger)) {
    if is_open() {
        CURRENT.with_borrow_mut(|current| current.as_mut().map(update));
    }
}

/// Stops the clock of this thread's ledger and returns it, and starts that of `next`.
pub(crate) fn replace_current(mut next: Option<Ledger>) -> Option<Ledger> {
    with_current(Ledger::settle);
    if let Some(next) = &mut next {
        next.settled_at = Instant::now();
    }
    IS_OPEN.set(next.is_some());
    CURRENT.replace(next)
}

impl Ledger {
    pub(crate) fn new() -> Self {
        Self { tallies: Vec::new(), entered: Vec::new(), settled_at: Instant::now() }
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
    }

    /// The tallies, indexed by account.
    pub(crate) fn into_tallies(self) -> Vec<Tally> {
        self.tallies
    }

    /// Gives the time since the clock was last read to the innermost stage.
    #[inline]
    fn settle(&mut self) {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.settled_at, now);
        self.tally(self.entered.last().copied().unwrap_or(UNCLAIMED)).time += elapsed;
    }

    #[inline]
    fn tally(&mut self, account: Account) -> &mut Tally {
        if account >= self.tallies.len() {
            self.tallies.resize(account + 1, Tally::default());
        }
        &mut self.tallies[account]
    }
}
