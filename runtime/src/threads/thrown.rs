//! Failing in Rust. An exception is pending in its thread while [`Thrown`] travels up.

use super::{Thread, UPCALLS};

/// Says that the current thread has a pending exception.
#[derive(Debug)]
#[must_use = "the exception must be passed on or caught"]
pub(crate) struct Thrown;

pub(crate) type Result<T, E = Thrown> = std::result::Result<T, E>;

/// What this floor throws for, though it knows no class of exception.
#[derive(Clone, Copy)]
pub(crate) enum Failure {
    InterruptedSleep,
    InterruptedWait,
    /// The thread does not hold the lock.
    NotOwner,
    NoRoomForMonitor,
    StackOverflow,
    /// An access went beyond the end of a mapped file.
    Fault,
}

impl Failure {
    #[cold]
    pub(crate) fn throw(self, thread: &Thread) -> Thrown {
        UPCALLS.throw(thread, self)
    }
}
