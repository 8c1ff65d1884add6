//! How one thread wakes another: sleeping, parking and interrupts.
//!
//! An alarm outlives its thread, so ringing needs no lock against the thread's end. At worst it
//! gives the next thread of that number a permit, as `LockSupport` allows.

use std::sync::atomic::AtomicBool;
use std::sync::{Condvar, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::Failure;
use super::pool::Pool;
use crate::ground::state;
use crate::threads::Status;
use crate::threads::THREADS;
use crate::threads::prelude::*;

state! {
    /// By the number of their thread.
    pub(super) alarms: Pool<Alarm> = Pool::new(),
}

#[derive(Default)]
pub(super) struct Alarm {
    /// A bit for each [`Wake`] that has come and has not been taken.
    rung: Mutex<u8>,
    ringing: Condvar,
    /// The virtual thread that has this number, while it is unmounted for the sake of a monitor.
    pub(super) unmounted: OnceLock<Global>,
    pub(super) is_queued: AtomicBool,
}

#[derive(Clone, Copy)]
pub(crate) enum Wake {
    Permit = 1,
    Notify = 2,
    /// Only a hint: the thread's Java object has the truth.
    Interrupt = 4,
}

pub(crate) fn ring(number: u32, wake: Wake) {
    let alarm = THREADS.alarm.alarms.get(number);
    *alarm.rung.lock().unwrap() |= wake as u8;
    alarm.ringing.notify_one();
}

/// Whether this has come, which is then forgotten.
pub(super) fn take(number: u32, wake: Wake) -> bool {
    let mut rung = THREADS.alarm.alarms.get(number).rung.lock().unwrap();
    let before = *rung;
    *rung &= !(wake as u8);
    *rung != before
}

/// Waits for `wake`, an interrupt or the timeout, and says whether it was the first.
pub(super) fn wait(
    thread: &Thread,
    status: Status,
    wake: Option<Wake>,
    timeout: Option<Duration>,
) -> bool {
    let alarm = THREADS.alarm.alarms.get(thread.number);
    let awaited = wake.map_or(0, |wake| wake as u8) | Wake::Interrupt as u8;
    let start = Instant::now();
    thread.statistics.waited.note();
    loop {
        if wake.is_some_and(|wake| take(thread.number, wake)) {
            return true;
        }
        let left = timeout.map_or(Duration::MAX, |timeout| timeout.saturating_sub(start.elapsed()));
        if left.is_zero() || thread.is_interrupted() {
            return false;
        }
        thread.blocking_as(status, || {
            let rung = alarm.rung.lock().unwrap();
            let (mut rung, _) =
                alarm.ringing.wait_timeout_while(rung, left, |rung| *rung & awaited == 0).unwrap();
            *rung &= !(Wake::Interrupt as u8);
        });
    }
}

pub(crate) fn sleep(thread: &Thread, duration: Duration) -> Result<()> {
    wait(thread, Status::Sleeping, None, Some(duration));
    if thread.take_interrupt() {
        return Err(Failure::InterruptedSleep.throw(thread));
    }
    Ok(())
}

pub(crate) fn park(thread: &Thread, timeout: Option<Duration>) {
    let status = timeout.map_or(Status::Parked, |_| Status::TimedParked);
    wait(thread, status, Some(Wake::Permit), timeout);
}

impl Thread {
    pub(super) fn with_interrupt_flag<R>(
        &self,
        work: impl FnOnce(Place<'_>) -> R + Threadless,
    ) -> Option<R> {
        let offset = self.interrupted_offset.get();
        self.without_safepoint(|thread, proof| {
            // SAFETY: the offset came with the object.
            Some(work(unsafe { thread.object().raw(proof)?.field(offset, Storage::Boolean) }))
        })
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.with_interrupt_flag(|flag| flag.volatile_word() != 0).unwrap_or(false)
    }

    pub(crate) fn take_interrupt(&self) -> bool {
        let is_interrupted = self.is_interrupted();
        if is_interrupted {
            self.with_interrupt_flag(|flag| flag.set_volatile(false.into()));
        }
        is_interrupted
    }
}
