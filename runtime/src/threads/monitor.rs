//! Locking, waiting and identity hashes.
//!
//! A lock is *thin*, all in the object's lock word, until that must hold more: a hash, another
//! thread that wants it, or one that waits. The word then leads to a [`Monitor`] until a collection
//! finds that idle. For compiled code, the host's `locks.rs` takes and releases both kinds while
//! there is no contention.

mod inflated;
mod unmounted;

use std::hint::spin_loop;
use std::time::Duration;

use inflated::Monitor;
pub(crate) use inflated::{MonitorRecord, deflate_idle_monitors};
pub(crate) use unmounted::{Awaited, next_to_unblock};

use super::alarm::Wake;
use super::lock_word::{HASH_BITS, LockWord, MAX_THIN_REENTRIES};
use super::{Failure, alarm};
use crate::ground::state;
use crate::threads::Status;
use crate::threads::prelude::*;

state! {
    mod inflated, unmounted;
}

/// How often a thread looks at a held lock before it goes to sleep.
const SPINS: u32 = 3;

/// Each look takes the lock's cache line from its owner, and so often finds the lock free. Unless the
/// owner gets some work done between looks, two threads would spend their time passing the line.
fn pause() {
    (0..64).for_each(|_| spin_loop());
}

/// For a thread that has just failed to take the lock in another way.
pub(crate) fn back_off(object: Object) {
    if matches!(LockWord::of(object), LockWord::Inflated(_)) {
        pause();
    }
}

/// Blocks the thread of the system for as long as another owner has the lock.
pub(crate) fn monitor_enter(thread: &Thread, object: Object) {
    if let Some(monitor) = contend(thread, object) {
        monitor.expecting(thread, object, || monitor.acquire(thread));
    }
    thread.held_locks.update(|held| held + 1);
}

/// Enters it if that takes no more than a little spinning. This is no safepoint.
pub(crate) fn try_monitor_enter(thread: &Thread, object: Object) -> bool {
    let is_taken = contend(thread, object).is_none();
    thread.held_locks.update(|held| held + u32::from(is_taken));
    is_taken
}

/// Takes the lock, or else returns the monitor to wait for. This is no safepoint.
#[inline]
fn contend(thread: &Thread, object: Object) -> Option<Monitor> {
    let owner = thread.owner();
    let mut spins = 0..SPINS;
    let monitor = loop {
        let word = LockWord::of(object);
        let thin = |reentries| word.replace(object, LockWord::Thin { owner, reentries });
        let is_taken = match word {
            LockWord::Inflated(record) => break Monitor::at(record),
            LockWord::Unlocked { hash: 0 } => thin(0),
            LockWord::Unlocked { hash } => Monitor::inflate(object, word, owner, 0, hash),
            LockWord::Thin { owner: holder, reentries } => {
                if holder == owner && reentries < MAX_THIN_REENTRIES {
                    thin(reentries + 1)
                } else if holder != owner && spins.next().map(|_| pause()).is_some() {
                    false
                } else {
                    Monitor::inflate(object, word, holder, reentries, 0);
                    false
                }
            }
        };
        if is_taken {
            return None;
        }
    };
    if monitor.owner() == Some(owner) {
        monitor.set_reentries(monitor.reentries() + 1);
        return None;
    }
    while !monitor.try_acquire(owner) {
        if spins.next().map(|_| pause()).is_none() {
            return Some(monitor);
        }
    }
    None
}

pub(crate) fn monitor_exit(thread: &Thread, object: Object) -> Result<()> {
    leave(thread, object).inspect(|()| thread.held_locks.update(|held| held - 1))
}

#[inline]
fn leave(thread: &Thread, object: Object) -> Result<()> {
    if let word @ LockWord::Thin { owner, reentries } = LockWord::of(object)
        && owner == thread.owner()
    {
        let thin = |reentries| LockWord::Thin { owner, reentries };
        let after = reentries.checked_sub(1).map_or(LockWord::Unlocked { hash: 0 }, thin);
        if word.replace(object, after) {
            return Ok(());
        }
    }
    let monitor = owned_monitor(thread, object)?;
    match monitor.reentries().checked_sub(1) {
        Some(reentries) => monitor.set_reentries(reentries),
        None => monitor.release(),
    }
    if inflated::are_too_many() {
        thread.stop_the_world(|all| deflate_idle_monitors(all));
    }
    Ok(())
}

/// The monitor of an object which the thread must hold.
fn owned_monitor(thread: &Thread, object: Object) -> Result<Monitor> {
    loop {
        match LockWord::of(object) {
            word @ LockWord::Thin { owner, reentries } if owner == thread.owner() => {
                Monitor::inflate(object, word, owner, reentries, 0);
            }
            LockWord::Inflated(record) if holds_lock(thread, object) => {
                return Ok(Monitor::at(record));
            }
            _ => return Err(Failure::NotOwner.throw(thread)),
        }
    }
}

pub(crate) fn holds_lock(thread: &Thread, object: Object) -> bool {
    lock_owner(object) == Some(thread.owner())
}

/// The number of the owner that holds an object's lock just now.
pub(crate) fn lock_owner(object: Object) -> Option<u32> {
    match LockWord::of(object) {
        LockWord::Unlocked { .. } => None,
        LockWord::Thin { owner, .. } => Some(owner),
        LockWord::Inflated(record) => Monitor::at(record).owner(),
    }
}

/// That number, and how often the thread has entered the lock. The world is stopped.
pub(crate) fn holder(object: RawRef<'_>) -> Option<(u32, u32)> {
    match LockWord::at(object) {
        LockWord::Unlocked { .. } => None,
        LockWord::Thin { owner, reentries } => Some((owner, reentries + 1)),
        LockWord::Inflated(record) => {
            let monitor = Monitor::at(record);
            Some((monitor.owner()?, monitor.reentries() + 1))
        }
    }
}

/// `Object.wait`, for ever if there is no timeout.
pub(crate) fn wait(thread: &Thread, object: Object, timeout: Option<Duration>) -> Result<()> {
    let monitor = owned_monitor(thread, object)?;
    if thread.take_interrupt() {
        return Err(Failure::InterruptedWait.throw(thread));
    }
    let reentries = monitor.reentries();
    monitor.waiters().wait_set.push_back(thread.number);

    let is_notified = monitor.expecting(thread, object, || {
        monitor.set_reentries(0);
        monitor.release();
        let status = timeout.map_or(Status::Waiting, |_| Status::TimedWaiting);
        let is_notified = alarm::wait(thread, status, Some(Wake::Notify), timeout) || {
            // A notification that came too late to wake the thread must still not be lost.
            monitor.waiters().wait_set.retain(|&waiter| waiter != thread.number);
            alarm::take(thread.number, Wake::Notify)
        };
        if is_notified || !monitor.try_acquire(thread.owner()) {
            monitor.acquire(thread);
        }
        is_notified
    });
    monitor.set_reentries(reentries);
    if !is_notified && thread.take_interrupt() {
        return Err(Failure::InterruptedWait.throw(thread));
    }
    Ok(())
}

/// Wakes at most so many of the threads that wait on an object, oldest first.
pub(crate) fn notify(thread: &Thread, object: Object, at_most: usize) -> Result<()> {
    if matches!(LockWord::of(object), LockWord::Thin { owner, .. } if owner == thread.owner()) {
        return Ok(());
    }
    let monitor = owned_monitor(thread, object)?;
    let mut waiters = monitor.waiters();
    for _ in 0..at_most {
        let Some(waiter) = waiters.wait_set.pop_front() else { break };
        if unmounted::notify(thread, waiter) {
            waiters.queue(waiter);
            monitor.ask_to_tell();
        } else {
            alarm::ring(waiter, Wake::Notify);
        }
    }
    Ok(())
}

/// The hash lives in the lock word or behind it, so the collector need only copy that word. This is
/// no safepoint.
pub(crate) fn identity_hash(thread: &Mutator, object: Object) -> i32 {
    loop {
        match LockWord::of(object) {
            word @ LockWord::Unlocked { hash: 0 } => {
                word.replace(object, LockWord::Unlocked { hash: fresh_hash(thread) });
            }
            word @ LockWord::Thin { owner, reentries } => {
                Monitor::inflate(object, word, owner, reentries, 0);
            }
            LockWord::Unlocked { hash } => return hash.cast_signed(),
            LockWord::Inflated(record) => {
                return Monitor::at(record).hash_or(|| fresh_hash(thread)).cast_signed();
            }
        }
    }
}

/// The high bits of a linear congruential sequence, with Knuth's constants. It is never zero.
fn fresh_hash(thread: &Mutator) -> u32 {
    thread.hash_seed.update(|seed| {
        seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407)
    });
    ((thread.hash_seed.get() >> (u64::BITS - HASH_BITS)) as u32).max(1)
}
