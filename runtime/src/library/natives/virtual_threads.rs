//! Virtual threads and scoped values. The JDK is told that there are no continuations, and so gives
//! each virtual thread a thread of the system.

use super::{Native, natives};
use crate::library::prelude::*;
use crate::threads;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Thread" {
        // HotSpot drops a thread's bindings after some errors, and finds them again in its frames.
        // We never drop them, so no frame needs to hold them.
        "ensureMaterializedForStackWalk" => |_: &Thread| Ok(()),
        "scopedValueCache" => |thread: &'t Thread| Ok(thread.scoped_value_cache.get(thread)),
        "setScopedValueCache" => |thread: &Thread, cache: Option<Object>| {
            thread.scoped_value_cache.set(cache);
            Ok(())
        },
    }
    // It has no instances, but a stack walk in a virtual thread initialises it.
    "java/lang/VirtualThread" {
        "registerNatives" => |_: &Thread| Ok(()),
        "takeVirtualThreadListToUnblock" => wait_for_ever,
    }
    "jdk/internal/vm/ContinuationSupport" {
        "isSupported0" => |_: &Thread| Ok(false),
    }
};

fn wait_for_ever(thread: &Thread) -> Result<()> {
    loop {
        thread.take_interrupt();
        threads::park(thread, None);
    }
}
