//! What a waiting thread waits for, and who has it.

use crate::execution::continuation::Parked;
use crate::library::jdk::threads::{
    EXCLUSIVE_OWNER, OWNABLE_SYNCHRONIZER, PARK_BLOCKER, THREAD_NUMBER, THREAD_STATUS,
};
use crate::library::prelude::*;
use crate::threads::{Status, lock_owner};

/// What a thread waits for.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle<'t> {
    pub(crate) kind: ObstacleKind,
    pub(crate) lock: Object<'t>,
    /// The number of the thread that holds it.
    pub(crate) owner: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ObstacleKind {
    /// A monitor that it wants to enter.
    Entering,
    /// One on which it has called `wait`.
    Waiting,
    /// The blocker that it gave to `park`.
    Parking,
}

/// The number of the thread that holds an object, if that is one of `java.util.concurrent`'s locks.
pub(crate) fn synchronizer_owner(lock: RawRef<'_>) -> Option<u32> {
    let is_ownable = lock.class().is_subtype_of(OWNABLE_SYNCHRONIZER.loaded()?);
    let owner = is_ownable.then(|| EXCLUSIVE_OWNER.place(lock).reference())??;
    Some(THREAD_NUMBER.place(owner).word() as u32)
}

impl<'t> Obstacle<'t> {
    /// That of a virtual thread with these frames. The world is stopped.
    pub(crate) fn of_virtual(stack: CallStack, caller: &'t Thread, object: Object) -> Option<Self> {
        let (kind, lock) = match stack {
            _ if let Some(lock) = PARK_BLOCKER.get(caller, object).object() => {
                return Some(Self { kind: ObstacleKind::Parking, lock, owner: None });
            }
            CallStack::Unmounted(continuation) => {
                match Parked::of(continuation).awaited?.describe(caller)? {
                    (lock, true) => (ObstacleKind::Waiting, lock),
                    (lock, false) => (ObstacleKind::Entering, lock),
                }
            }
            CallStack::Current(carrier)
            | CallStack::Carrier(carrier)
            | CallStack::Whole(carrier) => {
                return Self::of(carrier, caller, carrier.java_thread(caller)?);
            }
        };
        Some(Self { kind, lock, owner: lock_owner(lock) })
    }

    /// The thread is the caller or is stopped, and `object` is its `java.lang.Thread`.
    pub(crate) fn of(thread: &Thread, caller: &'t Thread, object: Object) -> Option<Self> {
        let kind = match Status::of(THREAD_STATUS.get(caller, object).int()) {
            Status::Blocked => ObstacleKind::Entering,
            Status::Waiting | Status::TimedWaiting => ObstacleKind::Waiting,
            Status::Parked | Status::TimedParked => ObstacleKind::Parking,
            _ => return None,
        };
        if kind == ObstacleKind::Parking {
            let lock = PARK_BLOCKER.get(caller, object).object()?;
            return Some(Self { kind, lock, owner: lock.with_raw(synchronizer_owner) });
        }
        let lock = thread.awaited.get(caller)?;
        // A thread gets its monitor a moment before it runs again.
        let owner = lock_owner(lock).filter(|&owner| owner != thread.owner());
        Some(Self { kind, lock, owner })
    }
}
