//! `java.lang.Thread`: what ties one to a thread of the system, and what goes by its fields.

mod early;
mod lifecycle;
mod obstacle;

use std::ffi::c_int;

pub(crate) use early::{StoredThreads, start_deferred, start_or_defer, stored};
pub(crate) use lifecycle::Lifecycle;
pub(crate) use obstacle::{Obstacle, ObstacleKind, synchronizer_owner};

use super::agents::attach;
use super::jdk::threads::{SIGNAL_DISPATCH, THREAD_NUMBER};
use super::management::thread_dump;
use crate::classes::jdk::continuations::{OWN_CONTINUATION, VIRTUAL_THREAD};
use crate::execution::continuation;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::prelude::*;
use crate::threads::{Stopped, Wake, ring};

state! {
    mod early;
}

/// The frames of a thread that runs on a continuation, mounted or not.
pub(crate) fn virtual_stack<'a>(
    caller: &'a Thread,
    all: &Stopped<'a>,
    target: Object,
) -> Option<CallStack<'a>> {
    let own = VIRTUAL_THREAD.has_instance(target).then(|| OWN_CONTINUATION.get(caller, target))?;
    let own = own.object()?;
    let carrier = all.iter().find(|thread| continuation::is_running(thread, own));
    Some(carrier.map_or(CallStack::Unmounted(own), |carrier| CallStack::Current(carrier)))
}

pub(crate) fn unpark(thread: &Thread, target: Object) {
    ring_if_alive(thread, target, Wake::Permit);
}

/// Wakes a thread whose `interrupted` field has just been set.
pub(crate) fn interrupt(thread: &Thread, target: Object) {
    ring_if_alive(thread, target, Wake::Interrupt);
}

fn ring_if_alive(thread: &Thread, target: Object, wake: Wake) {
    match THREAD_NUMBER.get_volatile(thread, target).long() {
        0 => {}
        number => ring(number as u32, wake),
    }
}

/// Makes the calling thread Java's for as long as it takes to hand a signal to its handler.
pub(crate) fn deliver_signal(signal: c_int) {
    if signal == libc::SIGQUIT && attach::serve_signal() {
        return;
    }
    let thread = Thread::attach_bare();
    // What is thrown stays pending for `detach` to report.
    _ = thread.running(|thread| {
        let group = LIBRARY.system_group.get().and_then(|group| group.get(thread));
        thread.adopt(Some("Signal Dispatcher"), group, true)?;
        match signal {
            libc::SIGQUIT => {
                thread_dump::print(thread);
                Ok(())
            }
            _ => SIGNAL_DISPATCH.call(thread, &[signal.into()]).map(drop),
        }
    });
    // SAFETY: `thread` is not used again.
    unsafe { Thread::detach() };
}
