//! Threads, their groups and signals.

use std::sync::atomic::{Ordering, fence};

use crate::classes::jdk::lang::THREAD;
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::library::LIBRARY;
use crate::library::prelude::*;
use crate::threads::Status;

pub(crate) static THREAD_DAEMON: StateField = StateField::new("daemon");
pub(crate) static THREAD_ID: KnownField = THREAD.field("tid");
pub(crate) static THREAD_INTERRUPTED: KnownField = THREAD.field("interrupted");
/// The VM's own field, which is zero unless the thread is alive.
pub(crate) static THREAD_NUMBER: KnownField = THREAD.field("eetop");
pub(crate) static THREAD_PRIORITY: StateField = StateField::new("priority");
pub(crate) static THREAD_STACK_SIZE: StateField = StateField::new("stackSize");
pub(crate) static THREAD_STATUS: StateField = StateField::new("threadStatus");
/// It is set if `Thread.stop` comes before the thread starts.
pub(crate) static THREAD_STILLBORN: ByRelease<Option<KnownField>> =
    ByRelease([(17, Some(THREAD.field("stillborn"))), (21, None)]);
pub(crate) static PARK_BLOCKER: KnownField = THREAD.field("parkBlocker");
pub(crate) static NAMED_THREAD: KnownMethod =
    THREAD.method("<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
pub(crate) static UNNAMED_THREAD: KnownMethod =
    THREAD.method("<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
pub(crate) static GET_STATE: KnownMethod = THREAD.method("getState", "()Ljava/lang/Thread$State;");
static ENUM: KnownClass = KnownClass::new("java/lang/Enum");
pub(crate) static ORDINAL: KnownField = ENUM.field("ordinal");
pub(crate) static THREAD_RUN: KnownMethod = THREAD.method("run", "()V");
pub(crate) static THREAD_EXIT: KnownMethod = THREAD.method("exit", "()V");
pub(crate) static DISPATCH_UNCAUGHT: KnownMethod =
    THREAD.method("dispatchUncaughtException", "(Ljava/lang/Throwable;)V");

static STATE: KnownClass = KnownClass::new("java/lang/Thread$FieldHolder");
/// The field that leads to a thread's state, if that is an object of its own.
static THREAD_HOLDER: ByRelease<Option<KnownField>> =
    ByRelease([(17, None), (21, Some(THREAD.field("holder")))]);
pub(crate) static ANY_VIRTUAL_THREAD: KnownClass = KnownClass::new("java/lang/BaseVirtualThread");
/// What the JDK makes of a virtual thread when the VM has no continuations.
pub(crate) static BOUND_VIRTUAL_THREAD: KnownClass =
    KnownClass::new("java/lang/ThreadBuilders$BoundVirtualThread");

static GROUP: KnownClass = KnownClass::new("java/lang/ThreadGroup");
/// Only older groups keep a list of their threads.
pub(crate) static GROUP_ADD: ByRelease<Option<KnownMethod>> =
    ByRelease([(17, Some(GROUP.method("add", "(Ljava/lang/Thread;)V"))), (21, None)]);

pub(crate) static OWNABLE_SYNCHRONIZER: KnownClass =
    KnownClass::new("java/util/concurrent/locks/AbstractOwnableSynchronizer");
pub(crate) static EXCLUSIVE_OWNER: KnownField = OWNABLE_SYNCHRONIZER.field("exclusiveOwnerThread");

static SIGNAL: KnownClass = KnownClass::new("jdk/internal/misc/Signal");
pub(crate) static SIGNAL_DISPATCH: KnownMethod = SIGNAL.method("dispatch", "(I)V");

/// A field of a `Thread` or of its holder. A thread that is being attached has no holder yet: the
/// field then reads as zero, and takes no value.
pub(crate) struct StateField(ByRelease<KnownField>);

impl StateField {
    const fn new(name: &'static str) -> Self {
        Self(ByRelease([(17, THREAD.field(name)), (21, STATE.field(name))]))
    }

    pub(crate) fn get<'t>(&self, caller: &'t Thread, thread: Object) -> Value<'t> {
        caller.without_safepoint(|caller, proof| {
            self.place(thread.raw(proof)).map_or(Value::Int(0), |it| it.get(caller))
        })
    }

    pub(crate) fn set<'v>(&self, thread: Object, value: impl Into<Value<'v>>) {
        let value = value.into();
        thread.with_raw(|thread| self.place(thread).map(|it| it.set(value)));
    }

    fn place<'a>(&self, thread: RawRef<'a>) -> Option<Place<'a>> {
        state_of(thread).map(|state| self.0.place(state))
    }
}

fn state_of(thread: RawRef<'_>) -> Option<RawRef<'_>> {
    THREAD_HOLDER.as_ref().map_or(Some(thread), |holder| holder.place(thread).reference())
}

/// Whether lists of all threads have this one, which is then neither virtual nor half attached.
pub(crate) fn is_listed(caller: &Thread, thread: Object) -> bool {
    THREAD_STATUS.get(caller, thread).int() != Status::New as i32
        && !BOUND_VIRTUAL_THREAD.has_instance(thread)
}

pub(crate) fn is_stillborn(caller: &Thread, thread: Object) -> bool {
    THREAD_STILLBORN.as_ref().is_some_and(|field| field.get(caller, thread).int() != 0)
}

/// Makes the system group and the main group, and returns the latter.
pub(crate) fn make_groups(thread: &Thread) -> Result<Object<'_>> {
    let system = GROUP.construct(thread, "()V", &[])?;
    let args = [system.into(), crate::classes::strings::new(thread, "main")?.into()];
    let main = GROUP.construct(thread, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", &args)?;
    LIBRARY.system_group.get_or_init(|| Global::new(Some(system)));
    LIBRARY.main_group.get_or_init(|| Global::new(Some(main)));
    Ok(main)
}

/// Gives a status to a `java.lang.Thread`.
pub(crate) fn show_status(thread: RawRef<'_>, status: Status) {
    // Whoever sees a thread wait or end must see what it did before.
    fence(Ordering::Release);
    THREAD_STATUS.place(thread).inspect(|it| it.set(Value::Int(status as i32)));
}
