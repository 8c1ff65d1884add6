//! Records the methods that threads enter and leave.
#![allow(dead_code)]

use oatmill_ir::Function;

use crate::prelude::*;

/// One thread's part of the trace.
#[derive(Default)]
pub(crate) struct ThreadLog {}

/// Before any Java code runs.
pub(crate) fn open() -> std::io::Result<()> {
    Ok(())
}

/// On the main thread, before the main class is loaded.
pub(crate) fn start(_thread: &Thread) {}

/// After the thread's last Java code.
pub(crate) fn note_end(_thread: &Thread, _object: Object) {}

/// As the process ends.
pub(crate) fn finish(_thread: &Thread) {}

/// Adds trace points to what a front end has built, in the same way each time. The JIT's own
/// thread, which is not attached, calls this too.
pub(crate) fn instrument(_function: &mut Function<'_>, _method: Method) {}

/// `Helper::Trace`.
pub(crate) fn record(_word: u32) {}
