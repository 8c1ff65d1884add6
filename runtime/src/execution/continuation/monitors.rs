//! Unmounts a virtual thread that must wait for a monitor, in the releases that do.

use std::sync::atomic::Ordering;

use super::capture::Capture;
use super::{Mount, innermost};
use crate::classes::jdk::continuations::{
    IS_NOTIFIED, STATE, TIMEOUT, UNMOUNTS_WITH_LOCKS, VirtualState,
};
use crate::execution::prelude::*;
use crate::execution::stack::activations;
use crate::threads::{self, Awaited};

#[inline]
fn preemptible(thread: &Thread) -> Option<&Mount> {
    innermost(thread).filter(|mount| mount.is_virtual_thread && *UNMOUNTS_WITH_LOCKS)
}

/// There is none if the thread is pinned or the heap is full, and its carrier must then wait.
fn capture(thread: &Thread, mount: &Mount, natives: usize) -> Option<Capture> {
    let is_pinned = mount.pin(thread, activations(thread).skip(natives)).is_some();
    if is_pinned || !thread.can_part_with_owner() {
        return None;
    }
    Capture::of(thread, mount).map_err(|thrown| thread.catch(thrown)).ok()
}

fn virtual_thread(thread: &Thread) -> Object<'_> {
    thread.current().get(thread).expect("one is mounted")
}

fn set_state(thread: &Thread, state: VirtualState) {
    STATE.set_volatile(virtual_thread(thread), state as i32);
}

/// The `monitorenter` of a Java frame.
#[inline]
pub(crate) fn enter_monitor(thread: &Thread, object: Object) -> Result<()> {
    match preemptible(thread) {
        None => threads::monitor_enter(thread, object),
        Some(_) if threads::try_monitor_enter(thread, object) => {}
        Some(mount) => return block(thread, mount, object),
    }
    Ok(())
}

#[cold]
fn block(thread: &Thread, mount: &Mount, object: Object) -> Result<()> {
    let Some(capture) = capture(thread, mount, 0) else {
        threads::monitor_enter(thread, object);
        return Ok(());
    };
    let Some(awaited) = Awaited::enter(thread, object) else { return Ok(()) };
    set_state(thread, VirtualState::Blocking);
    mount.awaited.set(Some(awaited));
    Err(capture.freeze(thread, mount))
}

/// Unmounts the thread from within `Object.wait`, for ever if `millis` is zero. It returns only if
/// the carrier must wait, or must throw.
pub(crate) fn wait(thread: &Thread, object: Object, millis: i64) -> Result<()> {
    let mount = preemptible(thread).filter(|_| threads::holds_lock(thread, object));
    let Some((mount, capture)) = mount.and_then(|it| Some((it, capture(thread, it, 1)?))) else {
        return Ok(());
    };
    if thread.is_interrupted() {
        return Ok(());
    }
    IS_NOTIFIED.set_volatile(virtual_thread(thread), false);
    TIMEOUT.set(virtual_thread(thread), millis);
    set_state(thread, if millis == 0 { VirtualState::Waiting } else { VirtualState::TimedWaiting });
    mount.awaited.set(Some(Awaited::wait(thread, object)));
    Err(capture.freeze(thread, mount))
}

/// Gets a thread that has just been mounted the monitor that it awaits, or else unmounts it again.
pub(super) fn acquire_awaited(thread: &Thread, mount: &Mount) -> Result<()> {
    let Some(mut awaited) = mount.awaited.take() else { return Ok(()) };
    if awaited.acquire(thread) {
        return awaited.conclude(thread);
    }
    set_state(thread, VirtualState::Blocking);
    mount.awaited.set(Some(awaited));
    Err(mount.unwind(thread))
}

/// From then on it is blocked. One that is still on its way out will see the flag.
pub(crate) fn note_notified(virtual_thread: RawRef<'_>) {
    IS_NOTIFIED.place(virtual_thread).set_volatile(true.into());
    // SAFETY: the field is an `int`.
    let state = unsafe { virtual_thread.address().atomic(STATE.offset()) };
    let is_waiting =
        |state| [VirtualState::Wait, VirtualState::TimedWait].map(|it| it as u32).contains(&state);
    let block = |state| is_waiting(state).then_some(VirtualState::Blocked as u32);
    _ = state.try_update(Ordering::SeqCst, Ordering::SeqCst, block);
}
