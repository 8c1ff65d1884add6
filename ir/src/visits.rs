//! A measure of passes' work that does not vary between runs.
//!
//! No pass can look at a function without indexing it, so counting there covers every pass and
//! analysis. The count is the thread's: in the function it would be a `Cell`, and then a shared
//! reference would no longer promise that nothing changes. It is always on, since a test would
//! cost more than the one instruction that it saves.

use std::cell::Cell;

thread_local! {
    static VISITS: Cell<u64> = const { Cell::new(0) };
}

/// How often this thread has looked up an instruction or a block of any function.
pub fn visits() -> u64 {
    VISITS.get()
}

#[inline]
pub(crate) fn count_visit() {
    VISITS.with(|visits| visits.set(visits.get().wrapping_add(1)));
}

/// Does work whose visits are not counted, since it depends on what the thread did before.
pub fn without_visits<R>(work: impl FnOnce() -> R) -> R {
    let before = VISITS.get();
    let result = work();
    VISITS.set(before);
    result
}
