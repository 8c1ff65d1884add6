//! Threads, safepoints and monitors.
//!
//! Each Java thread is a thread of the system. It is either *running*, and may touch the heap, or
//! *blocked*; the world is stopped when all but one are blocked. An object's lock word holds an
//! uncontended lock or an identity hash, and leads to a monitor if it needs more than that.

mod alarm;
mod arch;
mod early;
mod handles;
mod lifecycle;
mod locals;
mod lock_word;
mod monitor;
mod orders;
mod pool;
mod safepoint;
pub(crate) mod signals;
mod stacks;
mod statistics;
mod system;
mod thread;
mod unscoped;

pub(crate) use alarm::{interrupt, park, sleep, unpark};
pub(crate) use arch::{abandon_attempt, attempt, with_standard_floats};
pub(crate) use early::{StoredThreads, start_deferred, start_or_defer, stored};
pub(crate) use lifecycle::await_non_daemons;
pub(crate) use lock_word::LockWord;
pub(crate) use monitor::{
    MonitorRecord, deflate_idle_monitors, holder, holds_lock, identity_hash, monitor_enter,
    monitor_exit, notify, wait,
};
pub(crate) use stacks::{on_java_stack, with_enough_stack};
pub(crate) use statistics::{
    CENSUS, CpuClock, MONITORS_CONTENTION, Obstacle, ObstacleKind, Waits, synchronizer_owner,
    total_allocated_bytes,
};
pub(crate) use system::{set_name, spawn, spawn_helper};
pub(crate) use thread::Thread;
