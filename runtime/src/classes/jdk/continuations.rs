//! Continuations, and the virtual threads that run on them.

use super::{ByRelease, KnownClass, KnownField, KnownMethod};

pub(crate) static CONTINUATION: KnownClass = KnownClass::new("jdk/internal/vm/Continuation");
pub(crate) static ENTER: KnownMethod =
    CONTINUATION.method("enter", "(Ljdk/internal/vm/Continuation;Z)V");
pub(crate) static SCOPE: KnownField = CONTINUATION.field("scope");
/// It has a chunk once it has yielded.
pub(crate) static TAIL: KnownField = CONTINUATION.field("tail");

pub(crate) static CHUNK: KnownClass = KnownClass::new("jdk/internal/vm/StackChunk");
pub(crate) static CHUNK_PARENT: KnownField = CHUNK.field("parent");
/// A chunk is empty while this is zero.
pub(crate) static CHUNK_TOP: KnownField = CHUNK.field("sp");

pub(crate) static VIRTUAL_THREAD: KnownClass = KnownClass::new("java/lang/VirtualThread");
pub(crate) static OWN_CONTINUATION: KnownField = VIRTUAL_THREAD.field("cont");
/// Whether a virtual thread leaves its carrier while it holds or awaits a monitor. The rest is only
/// for the releases in which it does.
pub(crate) static UNMOUNTS_WITH_LOCKS: ByRelease<bool> = ByRelease([(17, false), (25, true)]);
pub(crate) static STATE: KnownField = VIRTUAL_THREAD.field("state");
pub(crate) static IS_NOTIFIED: KnownField = VIRTUAL_THREAD.field("notified");
pub(crate) static TIMEOUT: KnownField = VIRTUAL_THREAD.field("timeout");
pub(crate) static IS_TO_BE_UNBLOCKED: KnownField = VIRTUAL_THREAD.field("onWaitingList");

/// The values of [`STATE`] that the VM sets or tests.
#[derive(Clone, Copy)]
pub(crate) enum VirtualState {
    Blocking = 12,
    Blocked = 13,
    Waiting = 15,
    Wait = 16,
    TimedWaiting = 17,
    TimedWait = 18,
}
