//! The heap's size, references, and `Object.clone`.

use super::{Native, natives};
use crate::classes::instances;
use crate::classes::jdk::lang::{CLONEABLE, REFERENT};
use crate::ground::config::config;
use crate::library::prelude::*;
use crate::memory::heap::{self, Cause};

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Object" {
        "clone" => clone,
    }
    "java/lang/Runtime" {
        "gc" => collect,
        "freeMemory" => free_memory,
        "totalMemory" => |_: &Thread| Ok(heap::usage().committed.cast_signed()),
        "maxMemory" => |_: &Thread| Ok(heap::usage().max.cast_signed()),
    }
    "java/lang/ref/Reference" {
        "getAndClearReferencePendingList" => |thread: &'t Thread| Ok(heap::take_pending(thread)),
        "hasReferencePendingList" => |_: &Thread| Ok(heap::has_pending()),
        "waitForReferencePendingList" => wait_for_pending,
        "refersTo0" => refers_to,
        "clear0" => clear,
    }
    "java/lang/ref/PhantomReference" {
        "refersTo0" => refers_to,
        "clear0" => clear,
    }
    "java/lang/ref/Finalizer" {
        "isFinalizationEnabled" => |_: &Thread| Ok(!config().disables_finalization),
        // It feeds an event of the flight recorder.
        "reportComplete" => |_: &Thread| Ok(()),
    }
};

fn clone<'t>(thread: &'t Thread, object: Object) -> Result<Object<'t>> {
    let class = object.class();
    if class.element().is_none() && !CLONEABLE.has_instance(object) {
        return Err(Exception::CLONE_NOT_SUPPORTED.throw(thread, class.java_name()));
    }
    instances::duplicate(thread, object)
}

fn collect(thread: &Thread) -> Result<()> {
    if !config().flags.disable_explicit_gc.get() {
        thread.collect(Cause::Request);
    }
    Ok(())
}

fn free_memory(_: &Thread) -> Result<i64> {
    let usage = heap::usage();
    Ok((usage.committed - usage.used).cast_signed())
}

fn wait_for_pending(thread: &Thread) -> Result<()> {
    thread.blocking(heap::wait_for_pending);
    Ok(())
}

fn refers_to(_: &Thread, reference: Object, object: Option<Object>) -> Result<bool> {
    Ok(reference.with_raw(|it| {
        REFERENT.place(it).reference() == object.map(|object| object.raw(it.proof()))
    }))
}

fn clear(_: &Thread, reference: Object) -> Result<()> {
    REFERENT.set(reference, Value::NULL);
    Ok(())
}
