//! What a program and its operator can learn of the running VM (`docs/monitoring.md`).
//!
//! The floors below only count and report. All that takes time is done here, and only when it is
//! asked for. The natives that lead here are in `natives/management*.rs`.

mod agent;
pub(crate) mod commands;
mod heap_dump;
mod held;
mod hprof;
mod lock_sites;
pub(crate) mod memory;
mod memory_beans;
pub(crate) mod notifications;
pub(crate) mod thread_dump;
pub(crate) mod threads;

pub(crate) use agent::{describe_to_agent, start_agent};
pub(crate) use heap_dump::dump_heap;

use crate::classes::jdk::lang::CLASS;
use crate::ground::state;
use crate::library::prelude::*;

state! {
    mod memory, notifications;
}

/// The class that an object stands for, if it is a `java.lang.Class`.
fn mirrored_class(object: RawRef<'_>) -> Option<Class> {
    let is_mirror = Some(object.class()) == CLASS.loaded();
    is_mirror.then(|| Class::of_raw_mirror(object))?
}

/// The name of a class's module, with any version.
fn module_text(class: Class) -> Option<String> {
    let (name, version) = (class.module().name()?, class.module().version());
    Some(version.map_or_else(|| name.into(), |version| format!("{name}@{version}")))
}
