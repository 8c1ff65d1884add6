//! Threads, safepoints and monitors.

mod thread;

pub(crate) use thread::Thread;

use crate::prelude::*;

impl Thread {
    /// The calling thread, if it is attached. A signal handler may ask.
    pub(crate) fn current() -> Option<&'static Self> {
        unimplemented!()
    }

    /// Stops here for as long as another thread has the world stopped.
    pub(crate) fn safepoint(&self) {
        unimplemented!()
    }

    /// Runs `work`, which touches no object and no handle, while the collector is free to run.
    /// Whatever may wait for long, or for a thread that can reach a safepoint, belongs in here.
    pub(crate) fn blocking<R>(&self, work: impl FnOnce() -> R) -> R {
        unimplemented!()
    }

    /// The opposite, for native code that calls back in from inside `blocking`.
    pub(crate) fn running<R>(&self, work: impl FnOnce() -> R) -> R {
        unimplemented!()
    }

    /// Runs `work` on all attached threads, this one too, while every other is at a safepoint.
    pub(crate) fn stop_the_world<R>(&self, work: impl FnOnce(&[&Self]) -> R) -> R {
        unimplemented!()
    }

    /// Its `java.lang.Thread`, once it has one.
    pub(crate) fn java_thread(&self, caller: &Self) -> Option<Object> {
        unimplemented!()
    }
}

pub(crate) fn monitor_enter(thread: &Thread, object: Object) {
    unimplemented!()
}

pub(crate) fn monitor_exit(thread: &Thread, object: Object) -> Result<()> {
    unimplemented!()
}

/// The hash lives in the lock word or behind it, so the collector need only copy that word.
pub(crate) fn identity_hash(thread: &Thread, object: Object) -> i32 {
    unimplemented!()
}
