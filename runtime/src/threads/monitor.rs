//! Locking, waiting and identity hashes.
//!
//! An object has a monitor only while a thread holds it or waits for it: the last to leave puts the
//! hash back in the lock word. So monitors are as few as held locks, and the collector ignores them.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use super::alarm::{self, Wake};
use super::lock_word::{HASH_BITS, LockWord, MAX_THIN_REENTRIES};
use super::pool::Pool;
use crate::jdk::threads::Status;
use crate::prelude::*;

/// How often a thread looks at a held lock before it goes to sleep.
const SPINS: u32 = 64;
const NOBODY: u32 = 0;

static MONITORS: Pool<Monitor> = Pool::new();

#[derive(Default)]
struct Monitor {
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    owner: u32,
    reentries: u32,
    hash: u32,
    /// How many threads will take the lock later, having queued for it or called `wait`.
    expected: u32,
    /// How many of those sleep on `released`.
    sleepers: u32,
    /// The threads that have yet to be notified.
    wait_set: VecDeque<u32>,
}

/// An object's monitor, which stays the object's while this lasts. No safepoint may come in it.
struct Inflated {
    number: u32,
    state: MutexGuard<'static, State>,
}

impl Inflated {
    fn of(object: Object) -> Self {
        loop {
            let word = LockWord::of(object);
            let state = match word {
                LockWord::Inflated(number) => match Self::existing(object, number) {
                    Some(monitor) => return monitor,
                    None => continue,
                },
                LockWord::Unlocked { hash } => State { hash, ..State::default() },
                LockWord::Thin { owner, reentries } => {
                    State { owner, reentries, ..State::default() }
                }
            };
            let mut monitor = Self::lock(MONITORS.claim());
            *monitor.state = state;
            if word.replace(object, LockWord::Inflated(monitor.number)) {
                return monitor;
            }
            MONITORS.release(monitor.number);
        }
    }

    fn existing(object: Object, number: u32) -> Option<Self> {
        let monitor = Self::lock(number);
        (LockWord::of(object) == LockWord::Inflated(number)).then_some(monitor)
    }

    /// That of an object which the thread must hold.
    fn owned(thread: &Thread, object: Object) -> Result<Self> {
        let monitor = Self::of(object);
        if monitor.state.owner == thread.number {
            return Ok(monitor);
        }
        monitor.leave(object);
        Err(throw_not_owner(thread))
    }

    fn lock(number: u32) -> Self {
        Self { number, state: MONITORS.get(number).state.lock().unwrap() }
    }

    fn release(&mut self) {
        self.state.owner = NOBODY;
        if self.state.sleepers > 0 {
            MONITORS.get(self.number).released.notify_one();
        }
    }

    /// Takes the monitor from the object if no thread needs it.
    fn leave(self, object: Object) {
        let Self { number, state } = self;
        if state.owner == NOBODY && state.expected == 0 {
            LockWord::Unlocked { hash: state.hash }.store(object);
            drop(state);
            MONITORS.release(number);
        }
    }
}

pub(crate) fn monitor_enter(thread: &Thread, object: Object) {
    let owner = thread.number;
    for _ in 0..SPINS {
        let word = LockWord::of(object);
        let reentries = match word {
            LockWord::Unlocked { hash: 0 } => 0,
            LockWord::Thin { owner: other, .. } if other != owner => {
                std::hint::spin_loop();
                continue;
            }
            LockWord::Thin { reentries, .. } if reentries < MAX_THIN_REENTRIES => reentries + 1,
            _ => break,
        };
        if word.replace(object, LockWord::Thin { owner, reentries }) {
            return;
        }
    }
    let Inflated { number, mut state } = Inflated::of(object);
    if state.owner == NOBODY {
        (state.owner, state.reentries) = (owner, 0);
    } else if state.owner == owner {
        state.reentries += 1;
    } else {
        state.expected += 1;
        drop(state);
        thread.statistics.monitor.set(Some(object));
        acquire(thread, number, 0);
    }
}

/// Takes a lock whose monitor expects the thread.
fn acquire(thread: &Thread, number: u32, reentries: u32) {
    let monitor = MONITORS.get(number);
    thread.blocking_as(Status::Blocked, || {
        let mut state = monitor.state.lock().unwrap();
        state.sleepers += 1;
        state = monitor.released.wait_while(state, |state| state.owner != NOBODY).unwrap();
        state.sleepers -= 1;
        state.expected -= 1;
        (state.owner, state.reentries) = (thread.number, reentries);
    });
}

pub(crate) fn monitor_exit(thread: &Thread, object: Object) -> Result<()> {
    if let word @ LockWord::Thin { owner, reentries } = LockWord::of(object)
        && owner == thread.number
    {
        let thin = |reentries| LockWord::Thin { owner, reentries };
        let after = reentries.checked_sub(1).map_or(LockWord::Unlocked { hash: 0 }, thin);
        if word.replace(object, after) {
            return Ok(());
        }
    }
    let mut monitor = Inflated::owned(thread, object)?;
    match monitor.state.reentries.checked_sub(1) {
        Some(reentries) => monitor.state.reentries = reentries,
        None => monitor.release(),
    }
    monitor.leave(object);
    Ok(())
}

pub(crate) fn holds_lock(thread: &Thread, object: Object) -> bool {
    match LockWord::of(object) {
        LockWord::Unlocked { .. } => false,
        LockWord::Thin { owner, .. } => owner == thread.number,
        LockWord::Inflated(number) => Inflated::existing(object, number)
            .is_some_and(|monitor| monitor.state.owner == thread.number),
    }
}

/// The number of the thread that holds an object's lock, while the world is stopped.
pub(super) fn owner(object: Object) -> Option<u32> {
    let owner = match LockWord::of(object) {
        LockWord::Unlocked { .. } => NOBODY,
        LockWord::Thin { owner, .. } => owner,
        LockWord::Inflated(number) => Inflated::lock(number).state.owner,
    };
    (owner != NOBODY).then_some(owner)
}

/// `Object.wait`, for ever if there is no timeout.
pub(crate) fn wait(thread: &Thread, object: Object, timeout: Option<Duration>) -> Result<()> {
    let mut monitor = Inflated::owned(thread, object)?;
    if thread.take_interrupt() {
        drop(monitor);
        return Err(Exception::INTERRUPTED.throw_bare(thread));
    }
    let (number, reentries) = (monitor.number, monitor.state.reentries);
    monitor.state.expected += 1;
    monitor.state.wait_set.push_back(thread.number);
    monitor.release();
    drop(monitor);

    thread.statistics.monitor.set(Some(object));
    let status = timeout.map_or(Status::Waiting, |_| Status::TimedWaiting);
    let is_notified = alarm::wait(thread, status, Some(Wake::Notify), timeout) || {
        // A notification that came too late to wake the thread must still not be lost.
        let mut monitor = Inflated::lock(number);
        monitor.state.wait_set.retain(|&waiter| waiter != thread.number);
        alarm::take(thread.number, Wake::Notify)
    };
    acquire(thread, number, reentries);
    if !is_notified && thread.take_interrupt() {
        return Err(Exception::INTERRUPTED.throw_bare(thread));
    }
    Ok(())
}

/// Wakes at most so many of the threads that wait on an object, oldest first.
pub(crate) fn notify(thread: &Thread, object: Object, at_most: usize) -> Result<()> {
    if matches!(LockWord::of(object), LockWord::Thin { owner, .. } if owner == thread.number) {
        return Ok(());
    }
    let wait_set = &mut Inflated::owned(thread, object)?.state.wait_set;
    let count = at_most.min(wait_set.len());
    wait_set.drain(..count).for_each(|waiter| alarm::ring(waiter, Wake::Notify));
    Ok(())
}

/// The hash lives in the lock word or behind it, so the collector need only copy that word. This is
/// no safepoint.
pub(crate) fn identity_hash(thread: &Thread, object: Object) -> i32 {
    let hash = match LockWord::of(object) {
        LockWord::Unlocked { hash } if hash != 0 => hash,
        word => {
            let hash = fresh_hash(thread);
            if word == (LockWord::Unlocked { hash: 0 })
                && word.replace(object, LockWord::Unlocked { hash })
            {
                return hash.cast_signed();
            }
            let mut monitor = Inflated::of(object);
            if monitor.state.hash == 0 {
                monitor.state.hash = hash;
            }
            let hash = monitor.state.hash;
            monitor.leave(object);
            hash
        }
    };
    hash.cast_signed()
}

/// The high bits of a linear congruential sequence, with Knuth's constants. It is never zero.
fn fresh_hash(thread: &Thread) -> u32 {
    thread.hash_seed.update(|seed| {
        seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407)
    });
    ((thread.hash_seed.get() >> (u64::BITS - HASH_BITS)) as u32).max(1)
}

fn throw_not_owner(thread: &Thread) -> Thrown {
    Exception::ILLEGAL_MONITOR_STATE.throw(thread, "current thread is not owner")
}
