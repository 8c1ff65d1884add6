//! What a program and its operator can learn of the running VM (`docs/monitoring.md`).
//!
//! The floors below only count and report. All that takes time is done here, and only when it is
//! asked for. The natives that lead here are in `natives/management*.rs`.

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

pub(crate) use heap_dump::dump_heap;

use crate::config::config;
use crate::jdk::jni::SYSTEM_CLASS_LOADER;
use crate::jdk::lang::CLASS;
use crate::jdk::loading::CLASS_RECORD;
use crate::jdk::management::{AGENT, AGENT_PREFIX, START_AGENT};
use crate::prelude::*;

/// Starts the JDK's agent for remote JMX, if a property asks for it.
pub(crate) fn start_agent(thread: &Thread) -> Result<()> {
    if !config().properties.keys().any(|name| name.to_string_lossy().starts_with(AGENT_PREFIX)) {
        return Ok(());
    }
    let loader = Loader::of(thread, SYSTEM_CLASS_LOADER.call(thread, &[])?.object());
    let agent = loader.load(thread, AGENT)?;
    agent.initialize(thread)?;
    let start = agent.declared_method(START_AGENT, "()V").expect("the JDK has the method");
    crate::call::call(thread, start, &[]).map(drop)
}

/// The class that an object stands for, if it is a `java.lang.Class`.
fn mirrored_class(object: Address) -> Option<Class> {
    let is_mirror = Some(object.class()) == CLASS.loaded();
    let record = is_mirror.then(|| object.get::<Address>(CLASS_RECORD.offset()));
    record.filter(|record| !record.is_null()).map(Class::of_record)
}

/// The name of a class's module, with any version.
fn module_text(class: Class) -> Option<String> {
    let (name, version) = (class.module().name()?, class.module().version());
    Some(version.map_or_else(|| name.into(), |version| format!("{name}@{version}")))
}
