//! Continuations, on which the JDK builds virtual threads (`docs/virtual-threads.md`).
//!
//! One runs on its carrier's stack. To yield, it *freezes*: its Java frames are copied to a [`chunk`]
//! in the heap, and the stack is unwound to the entry as if by an exception that nothing catches. The
//! Rust frames between them only pass results on, and are dropped. To go on, it *thaws* one activation
//! at a time, and gives each the outcome of the last.

mod capture;
mod chunk;
mod monitors;

use std::cell::Cell;
use std::ops::ControlFlow;

pub(crate) use monitors::{enter_monitor, note_notified, wait};

use self::capture::Capture;
use self::chunk::Chunk;
use crate::classes::jdk::continuations::{ENTER, UNMOUNTS_WITH_LOCKS};
use crate::execution::call::call_words;
use crate::execution::method_trace;
use crate::execution::prelude::*;
use crate::execution::stack::{Activation, activations};
use crate::ground::config::config;
use crate::threads::{Awaited, Owner};

/// Why a continuation cannot yield, by the JDK's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pin {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
}

/// A continuation while it runs.
pub(crate) struct Mount {
    continuation: Root,
    /// The frames that have not been thawed.
    chunk: Chunk,
    pub(super) is_virtual_thread: bool,
    /// How many locks were held when it was entered.
    outer_locks: u32,
    /// Whether its frames are frozen, and the stack is being unwound.
    is_yielding: Cell<bool>,
    awaited: Cell<Option<Awaited>>,
    outer: *const Self,
}

/// An exact trace follows each thread of the system from call to call, so it is better off without.
pub(crate) fn are_supported() -> bool {
    config().flags.vm_continuations.get() && !method_trace::is_exact()
}

#[inline]
fn innermost(thread: &Thread) -> Option<&Mount> {
    // SAFETY: `enter` keeps the word, and only the thread's own frames or a stopped world ask.
    unsafe { thread.mount.get().cast::<Mount>().as_ref() }
}

fn mounts(thread: &Thread) -> impl Iterator<Item = &Mount> {
    // SAFETY: an outer mount outlives an inner one.
    std::iter::successors(innermost(thread), |mount| unsafe { mount.outer.as_ref() })
}

pub(super) fn virtual_mount(thread: &Thread) -> Option<&Mount> {
    mounts(thread).find(|mount| mount.is_virtual_thread)
}

pub(crate) fn is_mounted(thread: &Thread) -> bool {
    innermost(thread).is_some()
}

/// Whether a stopped thread is running this continuation.
pub(crate) fn is_running(thread: &Thread, continuation: Object) -> bool {
    mounts(thread).any(|mount| mount.continuation.compressed() == continuation.compressed())
}

/// Whether what seems to be an exception is a continuation on its way to its entry.
#[inline]
pub(super) fn is_yielding(thread: &Thread) -> bool {
    innermost(thread).is_some_and(|mount| mount.is_yielding.get())
}

/// Runs a continuation, from its start or from where it has yielded, until it ends or yields.
pub(crate) fn enter(
    thread: &Thread,
    continuation: Object,
    is_started: bool,
    is_virtual_thread: bool,
) -> Result<()> {
    let start = ENTER.get(thread)?;
    Chunk::check_stack(thread, continuation)?;
    let (chunk, parked) = Chunk::take(continuation);
    let own = || parked.owner.unwrap_or_else(|| thread.new_owner());
    let carrier = is_virtual_thread.then(|| thread.switch_owner(own()));
    let mount = Mount {
        // SAFETY: the activation below shows it.
        continuation: unsafe { Root::new(continuation.compressed()) },
        chunk,
        is_virtual_thread,
        outer_locks: if is_virtual_thread { 0 } else { thread.held_locks.get() },
        is_yielding: Cell::new(false),
        awaited: Cell::new(parked.awaited),
        outer: thread.mount.get().cast(),
    };
    thread.mount.set((&raw const mount).cast());
    let outer_pins = thread.pins.take();
    let outcome = thread.within(Activation::Mounted(&raw const mount), || match is_started {
        true => mount.thaw(thread),
        // SAFETY: it takes the continuation, and whether that has started.
        false => unsafe { call_words(thread, start, &[continuation.compressed().0.into(), 0]) },
    });
    thread.pins.set(outer_pins);
    thread.mount.set(mount.outer.cast());

    let mut owner = carrier.map(|carrier| thread.switch_owner(carrier));
    let awaited = mount.awaited.get();
    let is_idle = |owner: &mut Owner| !owner.holds_any() && awaited.is_none();
    owner.take_if(is_idle).into_iter().for_each(|owner| thread.retire_owner(owner));
    if !mount.is_yielding.get() {
        return outcome.map(drop);
    }
    thread.take_exception_bits();
    mount.chunk.put_back(continuation, Parked { owner, awaited });
    Ok(())
}

/// What a continuation keeps, besides its frames, while it is unmounted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parked {
    /// That of a virtual thread which holds or awaits a lock.
    pub(crate) owner: Option<Owner>,
    pub(crate) awaited: Option<Awaited>,
}

impl Parked {
    pub(crate) fn of(continuation: Object) -> Self {
        chunk::parked(continuation)
    }
}

/// Yields from the native method that calls this, which is to return zero when it goes on.
pub(crate) fn yield_now(thread: &Thread) -> Result<Pin> {
    let mount = innermost(thread).expect("the JDK has found a continuation");
    match mount.pin(thread, activations(thread).skip(1)) {
        Some(pin) => Ok(pin),
        None => Err(Capture::of(thread, mount)?.freeze(thread, mount)),
    }
}

/// What would keep the native method that calls this from yielding as far as a continuation.
pub(crate) fn pin_within(thread: &Thread, is_last: impl Fn(RawRef<'_>) -> bool) -> Option<Pin> {
    let mut activations = activations(thread).skip(1);
    for mount in mounts(thread) {
        let pin = mount.pin(thread, activations.by_ref());
        let continuation = mount.continuation.get(thread).expect("it is not null");
        // SAFETY: the reference is used at once.
        let continuation = unsafe { RawRef::from_bits(continuation.compressed().0) }?;
        if pin.is_some() || is_last(continuation) {
            return pin;
        }
        // That is the native which has mounted it.
        activations.next();
    }
    None
}

impl Mount {
    /// `activations` are those that would be frozen, and are used up as far as its entry.
    fn pin(&self, thread: &Thread, activations: impl Iterator<Item = Activation>) -> Option<Pin> {
        let can_take_locks =
            self.is_virtual_thread && *UNMOUNTS_WITH_LOCKS && thread.can_part_with_owner();
        if thread.pins.get() != 0 {
            return Some(Pin::CriticalSection);
        }
        if thread.held_locks.get() != self.outer_locks && !can_take_locks {
            return Some(Pin::Monitor);
        }
        let is_foreign = |activation| {
            use Activation::*;
            matches!(activation, Native(_) | Runtime | Compiled(_, None))
        };
        let mut own = activations.take_while(|it| !matches!(it, Activation::Mounted(_)));
        own.any(is_foreign).then_some(Pin::Native)
    }

    /// Starts the way back to its entry, once its frames are in the chunk.
    fn unwind(&self, thread: &Thread) -> Thrown {
        self.is_yielding.set(true);
        // Compiled code tells by a pending exception that a call has not returned.
        thread.throw(self.continuation.get(thread).expect("it is not null"))
    }

    fn thaw(&self, thread: &Thread) -> Result<u64> {
        let mut outcome = monitors::acquire_awaited(thread, self).map(|()| 0);
        while !self.is_yielding.get() && !self.chunk.is_empty() {
            // SAFETY: `enter` has checked the stack, and the outcome is the last frame's.
            outcome = unsafe { self.chunk.thaw_next(thread, outcome) };
        }
        outcome
    }

    pub(super) fn update_roots(&self, update: &mut dyn FnMut(&Root)) {
        update(&self.continuation);
        update(self.chunk.root());
    }

    /// Visits copies of its frozen frames.
    pub(super) fn inspect<B>(
        &self,
        visit: impl FnMut(Activation) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.chunk.inspect(visit)
    }
}

/// Visits copies of the frames of a continuation that is not mounted.
pub(super) fn inspect<B>(
    continuation: Object,
    visit: impl FnMut(Activation) -> ControlFlow<B>,
) -> ControlFlow<B> {
    Chunk::of(continuation).inspect(visit)
}
