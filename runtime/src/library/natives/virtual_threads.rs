//! Continuations, virtual threads and scoped values.

use super::table::Unused;
use super::{Native, natives};
use crate::classes::jdk::continuations::{IS_TO_BE_UNBLOCKED, SCOPE};
use crate::execution::continuation;
use crate::library::prelude::*;
use crate::threads;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Thread" {
        // HotSpot drops a thread's bindings after some errors, and finds them again in its frames.
        // We never drop them, so no frame needs to hold them.
        "ensureMaterializedForStackWalk" => ignore,
        "scopedValueCache" => |thread: &'t Thread| Ok(thread.scoped_value_cache.get(thread)),
        "setCurrentThread" => |thread: &Thread, _: Unused, current: Option<Object>| {
            thread.current().set(current);
            Ok(())
        },
        "setScopedValueCache" => |thread: &Thread, cache: Option<Object>| {
            thread.scoped_value_cache.set(cache);
            Ok(())
        },
    }
    // Most of these report to JVMTI or to the Flight Recorder.
    "java/lang/VirtualThread" {
        "notifyJvmtiDisableSuspend" => ignore,
        "notifyJvmtiEnd" => ignore,
        "notifyJvmtiHideFrames" => ignore,
        "notifyJvmtiMount" => ignore,
        "notifyJvmtiStart" => ignore,
        "notifyJvmtiUnmount" => ignore,
        "postPinnedEvent" => ignore,
        "registerNatives" => ignore,
        "takeVirtualThreadListToUnblock" => |thread: &'t Thread| {
            let only = threads::next_to_unblock(thread);
            IS_TO_BE_UNBLOCKED.set_volatile(only, true);
            Ok(only)
        },
    }
    "jdk/internal/vm/Continuation" {
        "doYield" => |thread: &Thread| continuation::yield_now(thread).map(|pin| pin as i32),
        "enterSpecial" => continuation::enter,
        "isPinned0" => |thread: &Thread, scope: CompressedRef| {
            let is_last = |it: RawRef<'_>| SCOPE.place(it).word() == u64::from(scope.0);
            Ok(continuation::pin_within(thread, is_last).map_or(0, |pin| pin as i32))
        },
        "pin" => |thread: &Thread| set_pins(thread, thread.pins.get().checked_add(1), "pin overflow"),
        "registerNatives" => ignore,
        "unpin" => |thread: &Thread| set_pins(thread, thread.pins.get().checked_sub(1), "not pinned"),
    }
    "jdk/internal/vm/ContinuationSupport" {
        "isSupported0" => |_: &Thread| Ok(continuation::are_supported()),
    }
};

fn ignore(_: &Thread) -> Result<()> {
    Ok(())
}

fn set_pins(thread: &Thread, pins: Option<u32>, fault: &str) -> Result<()> {
    match pins {
        Some(pins) => thread.pins.set(pins),
        None if continuation::is_mounted(thread) => {
            return Err(Exception::ILLEGAL_STATE.throw(thread, fault));
        }
        None => {}
    }
    Ok(())
}
