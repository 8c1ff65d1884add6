//! What a thread does that only assembly can: change stacks, give up a call that has faulted, and
//! control floating point.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod host;

use std::cell::Cell;

/// What the host's code calls, through [`enter`].
type Work<'a> = &'a mut dyn FnMut();

/// The stack pointer and the instruction with which a call that is abandoned returns.
type Recovery = [u64; 2];

thread_local! {
    /// That of the [`attempt`] that is under way, or null.
    static RECOVERY: Cell<*const Recovery> = const { Cell::new(std::ptr::null()) };
}

extern "C" fn enter(work: &mut Work<'_>) {
    work();
}

/// Has `call` run `work`, whose result is missing if it did not get to its end.
#[inline]
fn through<R>(work: impl FnOnce() -> R, call: impl FnOnce(&mut Work<'_>)) -> Option<R> {
    let (mut work, mut result) = (Some(work), None);
    let mut once: Work<'_> = &mut || result = work.take().map(|work| work());
    call(&mut once);
    result
}

/// Runs `work` on the stack that lies below `top`.
///
/// # Safety
///
/// That stack is aligned, unused and large enough.
pub(super) unsafe fn on_stack<R>(top: usize, work: impl FnOnce() -> R) -> R {
    // SAFETY: the caller vouches for the stack.
    through(work, |work| unsafe { host::call_on_stack(top, work) }).expect("it has returned")
}

/// Runs `work`, unless it touches a page that its file no longer has. It is then given up at that
/// instruction, so it must own nothing and take no lock.
#[inline]
pub(crate) fn attempt<R>(work: impl FnOnce() -> R + Copy) -> Option<R> {
    let mut recovery = Recovery::default();
    let recovery = &raw mut recovery;
    let outer = RECOVERY.replace(recovery);
    // SAFETY: the recovery outlives the call.
    let result = through(work, |work| unsafe { host::call_recoverably(recovery, work) });
    RECOVERY.set(outer);
    result
}

/// Has a signal's handler return to the end of the thread's [`attempt`], if one is under way.
pub(crate) fn abandon_attempt(context: &mut libc::ucontext_t) -> bool {
    // SAFETY: it is null, or lies in the frame of an `attempt` that has not returned.
    unsafe { RECOVERY.get().as_ref() }.map(|&recovery| host::resume(context, recovery)).is_some()
}

/// Runs `work` with Java's rounding and subnormal numbers, whatever C has chosen for the thread.
/// That choice holds again afterwards, even if `work` has loaded a library that makes another.
#[inline]
pub(crate) fn with_standard_floats<R>(work: impl FnOnce() -> R) -> R {
    let change_to = |control| {
        let old = host::float_control();
        if old != control {
            host::set_float_control(control);
        }
        old
    };
    let outer = change_to(host::STANDARD_FLOAT_CONTROL);
    let result = work();
    change_to(outer);
    result
}
