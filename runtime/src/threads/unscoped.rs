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
        self.unscoped_locks.borrow_mut().push_back(object.address());
        Ok(())
    }

    /// JNI's `MonitorExit`.
    pub(crate) fn unlock_unscoped(&self, object: Object) -> Result<()> {
        monitor_exit(self, object)?;
        let (mut locks, object) = (self.unscoped_locks.borrow_mut(), object.address());
        // Locks are mostly left in the order in which they were taken, or in the opposite one.
        if locks.pop_front_if(|first| *first == object).is_none()
            && let Some(index) = locks.iter().rposition(|&other| other == object)
        {
            locks.remove(index);
        }
        Ok(())
    }

    /// Releases all that are left as the thread ends, since the next one will have its number.
    pub(crate) fn release_unscoped_locks(&self) {
        let next = || self.unscoped_locks.borrow_mut().pop_back();
        while let Some(address) = next() {
            self.scope(|| {
                if let Some(object) = self.handle(address).filter(|&it| holds_lock(self, it)) {
                    monitor_exit(self, object).expect("the thread holds the lock");
                }
            });
        }
    }
}
