//! Monitors: the locks that have outgrown their lock words.
//!
//! An object loses its monitor only while the world is stopped. So a running thread that has read
//! a monitor's address may use it with no further check, until its next safepoint.

use std::collections::VecDeque;
use std::mem::offset_of;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use crate::ground::state;
use crate::memory::{self, World};
use crate::threads::THREADS;
use crate::threads::lock_word::LockWord;
use crate::threads::pool::Pool;
use crate::threads::prelude::*;
use crate::threads::{Status, Stopped};

/// A record has about a cache line to itself.
const RECORD_SIZE: u32 = 64;
/// So many monitors may be made before the idle ones are taken back without a collection.
const LEAST_BATCH: usize = 1024;
const NAP: Duration = Duration::from_micros(100);
const NOBODY: u32 = 0;

state! {
    queues: Pool<Queues> = Pool::new(),
    stock: Mutex<Stock> = Mutex::new(Stock { in_use: Vec::new(), spare: Vec::new(), kept: 0 }),
    are_too_many: AtomicBool = AtomicBool::new(false),
}

/// The part of a monitor that machine code reads and writes.
#[repr(C)]
pub(crate) struct MonitorRecord {
    /// The `lock_id` of the thread that holds it, perhaps with [`Self::TELL`], or zero.
    pub(crate) owner: u32,
    /// Only the owner touches it, and leaves it zero.
    pub(crate) reentries: u32,
    hash: u32,
    /// How many threads will take the lock later, having queued for it or called `wait`.
    expected: u32,
    /// The number of its [`Queues`].
    queues: u32,
}

impl MonitorRecord {
    /// Set in `owner` if the release must come to Rust: a thread may be asleep, or the monitor is
    /// new and may be one too many. No `lock_id` has this bit.
    pub(crate) const TELL: u32 = 2;
}

/// The rest of a monitor.
#[derive(Default)]
struct Queues {
    /// A root for the object, so that its lock word can be found.
    object: OnceLock<Global>,
    /// Its lock is also that of `released`.
    waiters: Mutex<Waiters>,
    released: Condvar,
}

/// By their numbers, oldest first.
#[derive(Default)]
pub(super) struct Waiters {
    /// Those that have yet to be notified.
    pub(super) wait_set: VecDeque<u32>,
    /// The unmounted virtual threads that want the lock. A thread of the system awaits `released`.
    pub(super) entering: VecDeque<u32>,
}

struct Stock {
    in_use: Vec<Monitor>,
    spare: Vec<Monitor>,
    /// How many were busy at the last deflation.
    kept: usize,
}

/// The address of a [`MonitorRecord`].
#[derive(Clone, Copy)]
pub(super) struct Monitor(RecordAddress);

macro_rules! words {
    ($($name:ident: $field:ident,)*) => {$(
        #[inline]
        fn $name(self) -> &'static AtomicU32 {
            // SAFETY: the record has the word, and is never freed.
            unsafe { self.0.address().atomic(offset_of!(MonitorRecord, $field) as u32) }
        }
    )*};
}

impl Monitor {
    words! {
        owner_word: owner,
        reentries_word: reentries,
        hash_word: hash,
        expected_word: expected,
        queues_word: queues,
    }

    pub(super) fn at(record: RecordAddress) -> Self {
        Self(record)
    }

    /// Gives the object a monitor that `owner` holds, if its lock word is still `word`.
    pub(super) fn inflate(
        object: Object,
        word: LockWord,
        owner: u32,
        reentries: u32,
        hash: u32,
    ) -> bool {
        let mut stock = THREADS.monitor.inflated.stock.lock().unwrap();
        let monitor = stock.spare.pop().unwrap_or_else(Self::new);
        monitor.owner_word().store(lock_id(owner) | MonitorRecord::TELL, Relaxed);
        monitor.set_reentries(reentries);
        monitor.hash_word().store(hash, Relaxed);
        let is_given = word.replace(object, LockWord::Inflated(monitor.0));
        if is_given {
            monitor.object().set(Some(object));
            stock.in_use.push(monitor);
            THREADS
                .monitor
                .inflated
                .are_too_many
                .store(stock.in_use.len() > 2 * stock.kept + LEAST_BATCH, Relaxed);
        } else {
            stock.spare.push(monitor);
        }
        is_given
    }

    fn new() -> Self {
        let monitor = Self(memory::allocate_vital_record(RECORD_SIZE));
        monitor.queues_word().store(THREADS.monitor.inflated.queues.claim(), Relaxed);
        monitor
    }

    fn queues(self) -> &'static Queues {
        THREADS.monitor.inflated.queues.get(self.queues_word().load(Relaxed))
    }

    pub(super) fn object(self) -> Global {
        *self.queues().object.get_or_init(|| Global::new(None))
    }

    /// The number of the thread that holds it.
    pub(super) fn owner(self) -> Option<u32> {
        match LockWord::from_bits(self.owner_word().load(Acquire) & !MonitorRecord::TELL) {
            LockWord::Thin { owner, .. } => Some(owner),
            _ => None,
        }
    }

    pub(super) fn reentries(self) -> u32 {
        self.reentries_word().load(Relaxed)
    }

    pub(super) fn set_reentries(self, reentries: u32) {
        self.reentries_word().store(reentries, Relaxed);
    }

    pub(super) fn hash_or(self, fresh: impl FnOnce() -> u32) -> u32 {
        if self.hash_word().load(Relaxed) == 0 {
            // If this fails, another thread has chosen.
            _ = self.hash_word().compare_exchange(0, fresh(), Relaxed, Relaxed);
        }
        self.hash_word().load(Relaxed)
    }

    /// No safepoint may come while this is held.
    pub(super) fn waiters(self) -> MutexGuard<'static, Waiters> {
        self.queues().waiters.lock().unwrap()
    }

    /// Keeps the monitor with its object until [`Self::note_arrival`].
    pub(super) fn expect(self) {
        self.expected_word().fetch_add(1, SeqCst);
    }

    pub(super) fn note_arrival(self) {
        self.expected_word().fetch_sub(1, Relaxed);
    }

    /// Has the caller's own release of it wake a thread.
    pub(super) fn ask_to_tell(self) {
        self.owner_word().fetch_or(MonitorRecord::TELL, SeqCst);
    }

    /// Takes it if it is free, and says so. Either way its next release will wake a thread, since
    /// others may be asleep too. The caller holds the [`Waiters`].
    pub(super) fn take_or_ask(self, number: u32) -> bool {
        let next =
            |held| (if held == NOBODY { lock_id(number) } else { held }) | MonitorRecord::TELL;
        self.owner_word().update(SeqCst, SeqCst, next) == NOBODY
    }

    /// Keeps the monitor with its object through `work`, which ends by taking the lock.
    pub(super) fn expecting<R>(
        self,
        thread: &Thread,
        object: Object,
        work: impl FnOnce() -> R,
    ) -> R {
        thread.awaited.set(Some(object));
        self.expect();
        let result = work();
        self.note_arrival();
        thread.awaited.set(None);
        result
    }

    pub(super) fn try_acquire(self, number: u32) -> bool {
        let take = |held| (held == NOBODY).then(|| lock_id(number));
        self.owner_word().try_update(SeqCst, Relaxed, take).is_ok()
    }

    /// Sleeps until the thread has the lock, which must be [`Self::expecting`] it.
    pub(super) fn acquire(self, thread: &Thread) {
        let number = thread.owner();
        thread.statistics.blocked.note();
        thread.blocking_as(Status::Blocked, || {
            if self.try_acquire(number) {
                return;
            }
            let (released, mut guard) = (&self.queues().released, self.waiters());
            while !self.take_or_ask(number) {
                guard = released.wait(guard).unwrap();
                // A lock that has been taken again already is so busy that each call to wake this
                // thread would cost its owner more than the nap costs here.
                if self.owner().is_some() {
                    guard = released.wait_timeout(guard, NAP).unwrap().0;
                }
            }
        });
    }

    pub(super) fn release(self) {
        let must_tell = self.owner_word().swap(NOBODY, SeqCst) & MonitorRecord::TELL != 0;
        if must_tell && self.expected_word().load(SeqCst) != 0 {
            // A thread that has asked to be told holds this until it sleeps.
            self.waiters().unblock_first();
            self.queues().released.notify_one();
        }
    }

    fn is_idle(self) -> bool {
        self.expected_word().load(Relaxed) == 0 && self.owner().is_none()
    }
}

fn lock_id(owner: u32) -> u32 {
    LockWord::Thin { owner, reentries: 0 }.bits()
}

/// Whether a program that locks much and allocates little should deflate now.
pub(super) fn are_too_many() -> bool {
    THREADS.monitor.inflated.are_too_many.load(Relaxed)
}

/// Puts the hash back in the lock word of each object whose monitor no thread needs. No object has
/// yet moved.
pub(crate) fn deflate_idle_monitors(world: &Stopped<'_>) {
    let Stock { in_use, spare, kept } = &mut *THREADS.monitor.inflated.stock.lock().unwrap();
    for monitor in in_use.extract_if(.., |monitor| monitor.is_idle()) {
        let hash = monitor.hash_word().load(Relaxed);
        let object = monitor.object().raw(world.no_safepoint()).expect("it is in use");
        LockWord::Unlocked { hash }.store(object);
        monitor.object().set(None);
        spare.push(monitor);
    }
    *kept = in_use.len();
    THREADS.monitor.inflated.are_too_many.store(false, Relaxed);
}
