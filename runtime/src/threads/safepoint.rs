//! Stopping the world.
//!
//! The stopper posts a request and then reads a thread's state; a thread that wants to run writes
//! its state and then looks for a request. One of the two sees the other. The stopper polls, so
//! blocking costs a plain store and running again one exchange.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::UPCALLS;
use crate::threads::Status;
use crate::threads::prelude::*;

/// How often the stopper gives way to a running thread before it naps instead.
const YIELDS: u32 = 100;
const NAP: Duration = Duration::from_micros(50);

/// The attached threads. Whoever stops the world holds the lock until it runs again.
pub(super) static THREADS: Mutex<Vec<&'static Thread>> = Mutex::new(Vec::new());
static IS_STOPPING: AtomicBool = AtomicBool::new(false);

impl Thread {
    /// Stops here for as long as another thread has the world stopped, and answers the sampler.
    #[inline]
    pub(crate) fn safepoint(&self) {
        if self.requests().load(Ordering::SeqCst) != 0
            || self.stack_limit().load(Ordering::Relaxed) == u64::MAX
        {
            self.serve_request();
        }
    }

    #[cold]
    fn serve_request(&self) {
        self.clear_request();
        while IS_STOPPING.load(Ordering::SeqCst) {
            self.is_running.store(false, Ordering::Release);
            let _world = THREADS.lock().unwrap();
            self.is_running.store(true, Ordering::SeqCst);
            self.clear_request();
        }
        if self.orders.are_pending.get() {
            // This may be no place to obey them.
            self.request_safepoint();
        }
        UPCALLS.at_safepoint(self);
    }

    /// Visits the attached threads, which go on but cannot end, and tells whether each is running.
    /// The caller is blocked, or is not attached.
    pub(crate) fn for_each(mut visit: impl FnMut(&Self, bool)) {
        for thread in THREADS.lock().unwrap().iter() {
            visit(thread, thread.is_running.load(Ordering::Relaxed));
        }
    }

    /// Runs `work`, which touches no object and no handle, while the collector is free to run.
    /// Whatever may wait for long, or for a thread that can reach a safepoint, belongs in here.
    #[inline]
    pub(crate) fn blocking<R>(&self, work: impl FnOnce() -> R) -> R {
        self.in_state(false, work)
    }

    /// The opposite, for native code that calls back in from inside `blocking`.
    #[inline]
    pub(crate) fn running<R>(&self, work: impl FnOnce() -> R) -> R {
        self.in_state(true, work)
    }

    #[inline]
    fn in_state<R>(&self, is_running: bool, work: impl FnOnce() -> R) -> R {
        let was_running = self.is_running.load(Ordering::Relaxed);
        self.set_running(is_running);
        let result = work();
        self.set_running(was_running);
        result
    }

    /// The switch behind those two, for a change that does not end with a Rust scope.
    #[inline]
    pub(crate) fn set_running(&self, is_running: bool) {
        if is_running {
            self.is_running.store(true, Ordering::SeqCst);
            self.safepoint();
        } else {
            self.is_running.store(false, Ordering::Release);
        }
    }

    /// Like [`Self::blocking`], and `Thread.getState` tells why.
    pub(super) fn blocking_as(&self, status: Status, work: impl FnOnce()) {
        UPCALLS.show_status(self.object().get(), status);
        self.statistics.waits(status).timing(|| self.blocking(work));
        UPCALLS.show_status(self.object().get(), Status::Runnable);
    }

    /// Runs `work` on all attached threads, this one too, while every other is at a safepoint.
    pub(crate) fn stop_the_world<R>(&self, work: impl FnOnce(&[&Self]) -> R) -> R {
        let threads = self.blocking(|| THREADS.lock().unwrap());
        let others = || threads.iter().filter(|&&other| !std::ptr::eq(other, self));
        IS_STOPPING.store(true, Ordering::SeqCst);
        others().for_each(|other| other.request_safepoint());
        others().for_each(|other| other.await_blocked());
        let result = work(&threads);
        IS_STOPPING.store(false, Ordering::SeqCst);
        result
    }

    fn await_blocked(&self) {
        let mut yields = 0..YIELDS;
        while self.is_running.load(Ordering::SeqCst) {
            match yields.next() {
                Some(_) => std::thread::yield_now(),
                None => std::thread::sleep(NAP),
            }
        }
    }
}
