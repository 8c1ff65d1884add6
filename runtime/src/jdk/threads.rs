//! Threads, their groups and signals.

use super::lang::{OBJECT, THREAD};
use std::sync::OnceLock;

use super::{KnownClass, KnownField, KnownMethod};
use crate::prelude::*;

pub(crate) static THREAD_DAEMON: KnownField = THREAD.field("daemon");
pub(crate) static THREAD_INTERRUPTED: KnownField = THREAD.field("interrupted");
pub(crate) static THREAD_NAME: KnownField = THREAD.field("name");
/// The VM's own field, which is zero unless the thread is alive.
pub(crate) static THREAD_NUMBER: KnownField = THREAD.field("eetop");
pub(crate) static THREAD_PRIORITY: KnownField = THREAD.field("priority");
pub(crate) static THREAD_STACK_SIZE: KnownField = THREAD.field("stackSize");
pub(crate) static THREAD_STATUS: KnownField = THREAD.field("threadStatus");
pub(crate) static NAMED_THREAD: KnownMethod =
    THREAD.method("<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
pub(crate) static UNNAMED_THREAD: KnownMethod =
    THREAD.method("<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
pub(crate) static THREAD_RUN: KnownMethod = THREAD.method("run", "()V");
pub(crate) static THREAD_STATE: KnownMethod =
    THREAD.method("getState", "()Ljava/lang/Thread$State;");
pub(crate) static THREAD_EXIT: KnownMethod = THREAD.method("exit", "()V");
pub(crate) static DISPATCH_UNCAUGHT: KnownMethod =
    THREAD.method("dispatchUncaughtException", "(Ljava/lang/Throwable;)V");

static GROUP: KnownClass = KnownClass::new("java/lang/ThreadGroup");
pub(crate) static GROUP_ADD: KnownMethod = GROUP.method("add", "(Ljava/lang/Thread;)V");
pub(crate) static SYSTEM_GROUP: OnceLock<Global> = OnceLock::new();
pub(crate) static MAIN_GROUP: OnceLock<Global> = OnceLock::new();

pub(crate) static TO_STRING: KnownMethod = OBJECT.method("toString", "()Ljava/lang/String;");

static SIGNAL: KnownClass = KnownClass::new("jdk/internal/misc/Signal");
pub(crate) static SIGNAL_DISPATCH: KnownMethod = SIGNAL.method("dispatch", "(I)V");

/// What a thread is doing, in JVMTI's bits.
#[derive(Clone, Copy)]
pub(crate) enum Status {
    New = 0,
    Terminated = 0x2,
    Runnable = 0x5,
    Sleeping = 0xe1,
    Waiting = 0x191,
    TimedWaiting = 0x1a1,
    Parked = 0x291,
    TimedParked = 0x2a1,
    Blocked = 0x401,
}

impl Status {
    /// Gives it to a `java.lang.Thread`, unless that is null.
    pub(crate) fn store(self, thread: Address) {
        if !thread.is_null() {
            thread.set(THREAD_STATUS.offset(), self as i32);
        }
    }
}

/// Makes the system group and the main group, and returns the latter.
pub(crate) fn make_groups(thread: &Thread) -> Result<Object> {
    let system = GROUP.construct(thread, "()V", &[])?;
    let args = [Value::NULL, system.into(), crate::strings::new(thread, "main")?.into()];
    let descriptor = "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    let main = GROUP.construct(thread, descriptor, &args)?;
    SYSTEM_GROUP.get_or_init(|| Global::new(Some(system)));
    MAIN_GROUP.get_or_init(|| Global::new(Some(main)));
    Ok(main)
}
