//! Faults of ours, each of which costs one method and no more.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// Why a method was not compiled.
#[derive(Debug)]
pub(crate) enum Failure {
    /// It is invalid.
    Rejected(String),
    /// A stage panicked, gave up, or left broken IR.
    Fault { stage: &'static str, cause: String },
}

thread_local! {
    static IS_CONTAINING: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `job`, and turns a panic into its message without printing it. Whatever `job` was changing
/// must then be thrown away. Panics elsewhere still reach the hook that the program had.
pub(crate) fn contain<R>(job: impl FnOnce() -> R) -> Result<R, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let program_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINING.get() {
                return program_hook(panic);
            }
            let message = panic.payload_as_str().unwrap_or("a panic");
            let place = panic.location().map(|place| format!(" ({place})"));
            LAST_PANIC.set(Some(format!("{message}{}", place.unwrap_or_default())));
        }));
    });
    let was_containing = IS_CONTAINING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(job));
    IS_CONTAINING.set(was_containing);
    result.map_err(|_| LAST_PANIC.take().unwrap_or_else(|| "a panic".to_owned()))
}

/// Like [`contain`], for a job that is all one stage's.
pub(crate) fn blame<R>(stage: &'static str, job: impl FnOnce() -> R) -> Result<R, Failure> {
    contain(job).map_err(|cause| Failure::Fault { stage, cause })
}
