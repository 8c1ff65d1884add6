//! The locks that C takes through JNI, which no frame will release.

use super::{Failure, holds_lock, monitor_enter, monitor_exit};
use crate::memory;
use crate::threads::prelude::*;

impl Thread {
    /// JNI's `MonitorEnter`. Frames hold few locks, but C could fill the records with monitors.
    pub(crate) fn lock_unscoped(&self, object: Object) -> Result<()> {
        if memory::is_reserve_low() {
            return Err(Failure::NoRoomForMonitor.throw(self));
        }
        monitor_enter(self, object);
        // SAFETY: these are among the thread's roots.
        unsafe { self.unscoped_locks.borrow_mut().push_back(Root::new(object.compressed())) };
        Ok(())
    }

    /// JNI's `MonitorExit`.
    pub(crate) fn unlock_unscoped(&self, object: Object) -> Result<()> {
        monitor_exit(self, object)?;
        let (mut locks, object) = (self.unscoped_locks.borrow_mut(), object.compressed());
        // Locks are mostly left in the order in which they were taken, or in the opposite one.
        if locks.pop_front_if(|first| first.compressed() == object).is_none()
            && let Some(index) = locks.iter().rposition(|other| other.compressed() == object)
        {
            locks.remove(index);
        }
        Ok(())
    }

    /// Releases all that are left as the thread ends, since the next one will have its number.
    pub(crate) fn release_unscoped_locks(&self) {
        while !self.unscoped_locks.borrow().is_empty() {
            self.scope(|thread| {
                let last =
                    thread.unscoped_locks.borrow_mut().pop_back().and_then(|it| it.get(thread));
                if let Some(object) = last.filter(|&it| holds_lock(thread, it)) {
                    monitor_exit(thread, object).expect("the thread holds the lock");
                }
            });
        }
    }
}
