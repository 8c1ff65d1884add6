//! How a virtual thread waits for a monitor without its carrier.
//!
//! It queues under its owner's number, and is then unmounted. When its turn may have come, the JDK's
//! unblocker thread has it scheduled, and it tries again.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex};

use super::inflated::{Monitor, Waiters};
use super::{contend, owned_monitor};
use crate::ground::state;
use crate::threads::prelude::*;
use crate::threads::{Failure, THREADS, UPCALLS};

state! {
    /// The numbers of those whose turn may have come.
    unblocked: Mutex<VecDeque<u32>> = Mutex::new(VecDeque::new()),
    has_come: Condvar = Condvar::new(),
}

/// A monitor that a virtual thread must get before it goes on.
#[derive(Clone, Copy)]
pub(crate) struct Awaited {
    monitor: Monitor,
    reason: Reason,
}

#[derive(Clone, Copy)]
enum Reason {
    Entering,
    /// It has called `wait` with so many reentries, and has not run since.
    Waiting(u32),
    Returning {
        reentries: u32,
        is_notified: bool,
    },
}

/// Where the virtual thread of this number is kept while it awaits a monitor.
fn root(number: u32) -> Global {
    *THREADS.alarm.alarms.get(number).unmounted.get_or_init(|| Global::new(None))
}

/// Whether it is among those that are entering a monitor. That monitor's waiters guard this.
fn is_queued(number: u32) -> &'static AtomicBool {
    &THREADS.alarm.alarms.get(number).is_queued
}

/// The virtual thread of this number, if it is one and awaits a monitor.
fn thread_of(number: u32, proof: NoSafepoint<'_>) -> Option<RawRef<'_>> {
    THREADS.alarm.alarms.get(number).unmounted.get()?.raw(proof)
}

impl Awaited {
    fn new(thread: &Thread, monitor: Monitor, reason: Reason) -> Self {
        monitor.expect();
        root(thread.owner()).set(thread.current().get(thread));
        Self { monitor, reason }
    }

    /// Enters an object's lock, or else queues for it. This is no safepoint.
    pub(crate) fn enter(thread: &Thread, object: Object) -> Option<Self> {
        let awaited = contend(thread, object).map(|it| Self::new(thread, it, Reason::Entering));
        match awaited {
            Some(mut awaited) => (!awaited.acquire(thread)).then_some(awaited),
            None => {
                thread.held_locks.update(|held| held + 1);
                None
            }
        }
    }

    /// Joins the wait set of a lock that the thread holds, and releases it. This is no safepoint.
    pub(crate) fn wait(thread: &Thread, object: Object) -> Self {
        let monitor = owned_monitor(thread, object).expect("the thread holds the lock");
        let awaited = Self::new(thread, monitor, Reason::Waiting(monitor.reentries()));
        monitor.waiters().wait_set.push_back(thread.owner());
        monitor.set_reentries(0);
        monitor.release();
        awaited
    }

    /// Takes the lock, or else queues for it again. This is no safepoint.
    pub(crate) fn acquire(&mut self, thread: &Thread) -> bool {
        let (monitor, number) = (self.monitor, thread.owner());
        let mut waiters = monitor.waiters();
        if let Reason::Waiting(reentries) = self.reason {
            let is_notified = !remove(&mut waiters.wait_set, number);
            self.reason = Reason::Returning { reentries, is_notified };
        }
        let is_taken = monitor.take_or_ask(number);
        // A timeout or an interrupt may have woken it while it was queued.
        if is_queued(number).swap(false, Relaxed) {
            remove(&mut waiters.entering, number);
        }
        if !is_taken {
            waiters.queue(number);
            return false;
        }
        drop(waiters);
        monitor.note_arrival();
        root(number).set(None);
        match self.reason {
            Reason::Returning { reentries, .. } => monitor.set_reentries(reentries),
            _ => thread.held_locks.update(|held| held + 1),
        }
        true
    }

    /// Once it has the lock, throws if an interrupt has ended its `wait`.
    pub(crate) fn conclude(self, thread: &Thread) -> Result<()> {
        match self.reason {
            Reason::Returning { is_notified: false, .. } if thread.take_interrupt() => {
                Err(Failure::InterruptedWait.throw(thread))
            }
            _ => Ok(()),
        }
    }

    /// The object, and whether the thread has called `wait` on it.
    pub(crate) fn describe(self, thread: &Thread) -> Option<(Object<'_>, bool)> {
        Some((self.monitor.object().get(thread)?, matches!(self.reason, Reason::Waiting(_))))
    }
}

impl Waiters {
    pub(super) fn queue(&mut self, number: u32) {
        is_queued(number).store(true, Relaxed);
        self.entering.push_back(number);
    }

    /// Has the first that is queued try again.
    pub(super) fn unblock_first(&mut self) {
        let Some(number) = self.entering.pop_front() else { return };
        is_queued(number).store(false, Relaxed);
        THREADS.monitor.unmounted.unblocked.lock().unwrap().push_back(number);
        THREADS.monitor.unmounted.has_come.notify_one();
    }
}

fn remove(queue: &mut VecDeque<u32>, number: u32) -> bool {
    queue.iter().position(|&it| it == number).and_then(|place| queue.remove(place)).is_some()
}

/// Tells a waiter that it has been notified, if it is an unmounted one.
pub(super) fn notify(thread: &Thread, waiter: u32) -> bool {
    thread.without_safepoint(|_, proof| {
        thread_of(waiter, proof).map(|it| UPCALLS.note_notified(it)).is_some()
    })
}

/// Waits for a virtual thread that should try its monitor again.
pub(crate) fn next_to_unblock(thread: &Thread) -> Object<'_> {
    let State { unblocked, has_come } = &THREADS.monitor.unmounted;
    loop {
        let number = thread.blocking(|| {
            has_come.wait_while(unblocked.lock().unwrap(), |it| it.is_empty()).unwrap().pop_front()
        });
        if let Some(found) = number.and_then(|number| root(number).get(thread)) {
            return found;
        }
    }
}
