//! The list of attached threads, and the count of those that keep the process alive.

use std::cell::Cell;
use std::sync::{Condvar, Mutex};

use oatmill_model::layout::ThreadRecord;

use super::alarm::{self, ALARMS, Wake};
use super::safepoint::THREADS;
use super::signals::Mask;
use super::stacks;
use crate::threads::prelude::*;

static NON_DAEMONS: Mutex<usize> = Mutex::new(0);
static NON_DAEMON_ENDED: Condvar = Condvar::new();

thread_local! {
    static CURRENT: Cell<Option<&'static Thread>> = const { Cell::new(None) };
}

impl Thread {
    /// The calling thread, if it is attached. A signal handler may ask.
    #[inline]
    pub(crate) fn current() -> Option<&'static Self> {
        CURRENT.get()
    }

    /// Its `java.lang.Thread`, once it has one. It is the caller or is stopped.
    #[inline]
    pub(crate) fn java_thread(&self, caller: &Self) -> Option<Object> {
        caller.handle(self.object().get())
    }

    /// Adds a thread that is blocked and has no stack yet.
    pub(crate) fn register(record: ThreadRecord) -> &'static Self {
        let number = ALARMS.claim();
        alarm::take(number, Wake::Permit);
        let thread = Box::leak(Box::new(Self::new(number, record)));
        THREADS.lock().unwrap().push(thread);
        thread
    }

    pub(crate) fn make_current(&'static self) {
        self.move_stack_limit(stacks::limit());
        self.outer_mask.set(Some(Mask::unblock_needed()));
        self.statistics.note_system_thread();
        CURRENT.set(Some(self));
    }

    /// Gives it its `java.lang.Thread`, which has a flag for interrupts at this offset.
    pub(crate) fn set_object(&self, object: Object, interrupted_offset: u32, is_daemon: bool) {
        self.interrupted_offset.set(interrupted_offset);
        self.object().set(object.address());
        self.keeps_process_alive.set(!is_daemon);
        *NON_DAEMONS.lock().unwrap() += usize::from(!is_daemon);
    }

    /// Unregisters the calling thread, which is blocked.
    pub(crate) fn leave(&'static self) {
        CURRENT.set(None);
        if let Some(mask) = self.outer_mask.take() {
            mask.restore();
        }
        self.unregister();
    }

    /// No reference to it may be used afterwards.
    pub(crate) fn unregister(&'static self) {
        THREADS.lock().unwrap().retain(|&other| !std::ptr::eq(other, self));
        if self.keeps_process_alive.get() {
            *NON_DAEMONS.lock().unwrap() -= 1;
            NON_DAEMON_ENDED.notify_all();
        }
        ALARMS.release(self.number);
        // SAFETY: `register` leaked it, and other threads reach it only through the list.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(self).cast_mut()) });
    }
}

/// Waits, detached, until only daemon threads are left.
pub(crate) fn await_non_daemons() {
    drop(NON_DAEMON_ENDED.wait_while(NON_DAEMONS.lock().unwrap(), |count| *count > 0));
}
