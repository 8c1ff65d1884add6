//! Passing between Java and C.
//!
//! A thread in C counts as blocked, so the collector does not wait for it. The exception is a
//! critical region: the thread stays running through it, and so nothing moves until it ends.

use std::cell::Cell;

use super::references::{self, Owner};
use crate::library::prelude::*;

thread_local! {
    static CRITICAL_DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// Runs C code, with a frame of its own for local references. Its result is read within that frame.
pub(super) fn to_c<T, R>(
    thread: &Thread,
    code: impl FnOnce() -> T,
    read: impl FnOnce(T) -> R,
) -> R {
    let outer_depth = CRITICAL_DEPTH.replace(0);
    let frames = references::push_frame(thread, Owner::Runtime);
    // SAFETY: only C runs next, and it comes back through `from_c`.
    unsafe { thread.set_running(false) };
    let result = code();
    if CRITICAL_DEPTH.replace(outer_depth) == 0 {
        // SAFETY: running again allows everything.
        unsafe { thread.set_running(true) };
    }
    let result = read(result);
    references::pop_frames(thread, frames);
    result
}

/// Serves a call from C.
pub(crate) fn from_c<R>(work: impl FnOnce(&'static Thread) -> R) -> R {
    // SAFETY: C has called in, which is a safepoint for any frame of Rust's below.
    let thread =
        unsafe { Thread::current() }.expect("native code uses JNI only on attached threads");
    if CRITICAL_DEPTH.get() == 0 {
        // SAFETY: running again allows everything.
        unsafe { thread.set_running(true) };
    }
    let result = work(thread);
    if CRITICAL_DEPTH.get() == 0 {
        // SAFETY: only C runs next, and it comes back through `from_c`.
        unsafe { thread.set_running(false) };
    }
    result
}

pub(super) fn begin_critical() {
    CRITICAL_DEPTH.set(CRITICAL_DEPTH.get() + 1);
}

pub(super) fn end_critical() {
    CRITICAL_DEPTH.set(CRITICAL_DEPTH.get().saturating_sub(1));
}

/// Runs Java code for C, which may have ignored an exception. That stays pending unless it is replaced.
pub(super) fn keeping_exception<R>(thread: &Thread, work: impl FnOnce() -> Result<R>) -> Result<R> {
    let pending = thread.take_exception();
    let result = work()?;
    _ = pending.map(|exception| thread.throw(exception));
    Ok(result)
}
