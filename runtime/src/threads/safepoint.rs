//! Stopping the world.
//!
//! The stopper posts a request and then reads a thread's state; a thread that wants to run writes
//! its state and then looks for a request. One of the two sees the other. The stopper polls, so
//! blocking costs a plain store and running again one exchange.

use std::ops::Deref;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Peer, UPCALLS};
use crate::ground::state;
use crate::threads::Status;
use crate::threads::THREADS;
use crate::threads::prelude::*;

/// How often the stopper gives way to a running thread before it naps instead.
const YIELDS: u32 = 100;
const NAP: Duration = Duration::from_micros(50);

state! {
    /// The attached threads. Whoever stops the world holds the lock until it runs again.
    pub(super) attached: Mutex<Threads> = Mutex::new(Threads(Vec::new())),
    is_stopping: AtomicBool = AtomicBool::new(false),
}

pub(super) struct Threads(pub(super) Vec<&'static Thread>);

// SAFETY: it shows another thread only as a `Peer`, or once that has stopped.
unsafe impl Send for Threads {}

/// All threads, while every one but the caller is blocked. That is what lets it touch their cells.
pub(crate) struct Stopped<'a>(&'a [&'a Thread]);

impl<'a> Deref for Stopped<'a> {
    type Target = [&'a Thread];

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

/// The calling thread while it is blocked, when a stopped world may be using all but its [`Peer`].
#[derive(Clone, Copy)]
pub(crate) struct Blocked<'a>(pub(super) &'a Thread);

impl<'a> Blocked<'a> {
    pub(crate) fn peer(self) -> Peer<'a> {
        self.0.peer()
    }

    #[inline]
    pub(crate) fn running<R>(self, work: impl FnOnce(&Thread) -> R) -> R {
        self.0.in_state(true, || work(self.0))
    }
}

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
        while THREADS.safepoint.is_stopping.load(Ordering::SeqCst) {
            self.is_running.store(false, Ordering::Release);
            let _world = THREADS.safepoint.attached.lock().unwrap();
            self.is_running.store(true, Ordering::SeqCst);
            self.clear_request();
        }
        if self.orders.are_pending.get() {
            // This may be no place to obey them.
            self.peer().request_safepoint();
        }
        UPCALLS.at_safepoint(self);
    }

    /// Visits the attached threads, which go on but cannot end. The caller is blocked, or is not
    /// attached.
    pub(crate) fn for_each(visit: impl FnMut(Peer<'_>)) {
        THREADS
            .safepoint
            .attached
            .lock()
            .unwrap()
            .0
            .iter()
            .map(|thread| thread.peer())
            .for_each(visit);
    }

    /// Runs `work` while the collector is free to run. Whatever may wait for long, or for a thread
    /// that can reach a safepoint, belongs in here. Being `Send`, it has no thread and no handle.
    #[inline]
    pub(crate) fn blocking<R>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.in_state(false, work)
    }

    /// The same, for work that has to run again meanwhile.
    pub(crate) fn blocking_with<R>(&self, work: impl FnOnce(Blocked<'_>) -> R + Send) -> R {
        self.in_state(false, || work(Blocked(self)))
    }

    #[inline]
    fn in_state<R>(&self, is_running: bool, work: impl FnOnce() -> R) -> R {
        let was_running = self.is_running.load(Ordering::Relaxed);
        // SAFETY: the callers give `work` only what suits the state.
        unsafe { self.set_running(is_running) };
        let result = work();
        // SAFETY: it is as it was.
        unsafe { self.set_running(was_running) };
        result
    }

    /// The switch behind those, for a change that does not end with a Rust scope.
    ///
    /// # Safety
    ///
    /// While it is blocked, the thread uses no handle and none of its cells.
    #[inline]
    pub(crate) unsafe fn set_running(&self, is_running: bool) {
        if is_running {
            self.is_running.store(true, Ordering::SeqCst);
            self.safepoint();
        } else {
            self.is_running.store(false, Ordering::Release);
        }
    }

    /// Like [`Self::blocking`], and `Thread.getState` tells why.
    pub(super) fn blocking_as(&self, status: Status, work: impl FnOnce() + Send) {
        UPCALLS.show_status(self, status);
        self.statistics.waits(status).timing(|| self.blocking(work));
        UPCALLS.show_status(self, Status::Runnable);
    }

    /// Runs `work` on all attached threads, this one too, while every other is at a safepoint.
    pub(crate) fn stop_the_world<R>(&self, work: impl FnOnce(&mut Stopped<'_>) -> R) -> R {
        let threads = self.blocking(|| THREADS.safepoint.attached.lock().unwrap());
        let others = || threads.0.iter().filter(|&&other| !std::ptr::eq(other, self));
        THREADS.safepoint.is_stopping.store(true, Ordering::SeqCst);
        others().for_each(|other| other.peer().request_safepoint());
        others().for_each(|other| other.await_blocked());
        let result = work(&mut Stopped(&threads.0));
        THREADS.safepoint.is_stopping.store(false, Ordering::SeqCst);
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
