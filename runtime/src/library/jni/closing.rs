//! Keeps threads out of a program's libraries while the process exits, and their destructors run.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Release, SeqCst};
use std::time::Duration;

use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;
use crate::threads::Peer;

/// As in HotSpot, a call that is under way gets so many naps in which to end.
const NAPS: u32 = 30;
const NAP: Duration = Duration::from_millis(10);

state! {
    /// The number of the thread that ends the process, or zero until one does.
    closer: AtomicU32 = AtomicU32::new(0),
}

/// Makes a call of a program's library, or never returns if it is too late for that.
#[inline]
pub(super) fn unless_closed<R>(thread: Peer<'_>, call: impl FnOnce() -> R) -> R {
    let outer = thread.library_calls.fetch_add(1, SeqCst);
    if ![0, thread.number].contains(&LIBRARY.jni.closing.closer.load(SeqCst)) {
        thread.library_calls.store(0, Release);
        loop {
            std::thread::park();
        }
    }
    let result = call();
    thread.library_calls.store(outer, Release);
    result
}

/// The thread is blocked, and is about to end the process.
pub(crate) fn close_libraries(closer: u32) {
    LIBRARY.jni.closing.closer.store(closer, SeqCst);
    for _ in 0..NAPS {
        let mut is_busy = false;
        Thread::for_each(|other| {
            is_busy |= other.number != closer && other.library_calls.load(SeqCst) != 0;
        });
        if !is_busy {
            return;
        }
        std::thread::sleep(NAP);
    }
}
