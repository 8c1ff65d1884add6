//! The threads floor: threads, safepoints, monitors, signals and stacks.
//!
//! A [`Thread`] is a thread of the system, which may carry a virtual one. It is either *running*, and may touch the heap, or
//! *blocked*; the world is stopped when all but one are blocked. An object's lock word holds an
//! uncontended lock or an identity hash, and leads to a monitor if it needs more than that.
//!
//! A `java.lang.Thread` is only an object here. Its fields and methods are the library's business.

mod alarm;
mod arch;
mod collection;
mod locals;
mod lock_word;
mod monitor;
mod orders;
mod owner;
mod pool;
mod registry;
mod safepoint;
pub(crate) mod signals;
mod stacks;
mod statistics;
mod status;
mod system;
mod thread;
mod thrown;
mod unscoped;

pub(crate) use alarm::{Wake, park, ring, sleep};
pub(crate) use arch::{abandon_attempt, attempt, with_standard_floats};
pub(crate) use lock_word::LockWord;
pub(crate) use monitor::{
    Awaited, MonitorRecord, back_off, holder, holds_lock, identity_hash, lock_owner, monitor_enter,
    monitor_exit, next_to_unblock, notify, try_monitor_enter, wait,
};
pub(crate) use owner::Owner;
pub(crate) use registry::await_non_daemons;
pub(crate) use safepoint::{Blocked, Stopped};
pub(crate) use stacks::{on_java_stack, with_enough_stack};
pub(crate) use statistics::{CpuClock, Waits, census, monitors_contention, total_allocated_bytes};
pub(crate) use status::Status;
pub(crate) use system::{set_name, spawn, spawn_helper};
pub(crate) use thread::{Peer, Thread};
pub(crate) use thrown::{Failure, Result, Thrown};

use crate::ground::Given;
use crate::ground::state;
use crate::memory::prelude::{Group, RawRef, Root};

/// All that changes on this floor, but for the tables that `tests/floors.rs` lists.
static THREADS: State = State::new();

state! {
    mod alarm, monitor, registry, safepoint, signals, stacks, statistics, thread;
}

pub(crate) static UPCALLS: Given<dyn Upcalls> = Given::new();

/// What threads need from above.
pub(crate) trait Upcalls: Sync {
    /// Makes the exception for a failure, and throws it.
    fn throw(&self, thread: &Thread, failure: Failure) -> Thrown;

    /// Lets `update` replace each reference in a stopped thread's frames, null ones too.
    fn update_frame_roots(&self, thread: &Thread, update: &mut dyn FnMut(&Root));

    /// Visits each group that the frames of these stopped threads may still use.
    fn each_running_group(&self, threads: &[&Thread], visit: &mut dyn FnMut(Group));

    /// Ends a full collection. Whatever leads to a dying group must be dropped.
    fn purge(&self, threads: &[&Thread], is_any_dying: bool);

    /// Shows a status in the thread's `java.lang.Thread`, if it has one. This is no safepoint.
    fn show_status(&self, thread: &Thread, status: Status);

    /// Tells an unmounted virtual thread that its `wait` has been notified. This is no safepoint.
    fn note_notified(&self, virtual_thread: RawRef<'_>);

    /// The calling thread has come to a safepoint that was requested, perhaps by a sampler.
    fn at_safepoint(&self, thread: &Thread);
}

/// What nearly every module needs, from this floor up.
pub(crate) mod prelude {
    pub(crate) use super::{Result, Thread, Thrown};
    pub(crate) use crate::memory::prelude::*;
}
