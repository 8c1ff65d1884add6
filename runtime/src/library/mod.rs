//! The library floor: all that the JDK's class library expects of a VM, and the names in it that
//! the runtime relies on.

pub(crate) mod agents;
pub(crate) mod dalvik;
pub(crate) mod ending;
pub(crate) mod fatal;
pub(crate) mod forecasts;
pub(crate) mod foreign;
pub(crate) mod invoke;
pub(crate) mod java_threads;
pub(crate) mod jdk;
pub(crate) mod jni;
pub(crate) mod management;
pub(crate) mod natives;
pub(crate) mod reflect;
pub(crate) mod stack_trace;

use std::sync::OnceLock;

use crate::ground::state;
use crate::memory::object::Global;

/// What nearly every module needs, from this floor up.
pub(crate) mod prelude {
    pub(crate) use super::java_threads::Lifecycle;
    pub(crate) use super::stack_trace::{StackTrace, Visibility};
    pub(crate) use crate::execution::prelude::*;
}

/// All that changes on this floor, but for the tables that `tests/floors.rs` lists.
static LIBRARY: State = State::new();

state! {
    mod agents, dalvik, ending, fatal, foreign, invoke, java_threads, jni, management, natives;

    system_group: OnceLock<Global> = OnceLock::new(),
    main_group: OnceLock<Global> = OnceLock::new(),
}
