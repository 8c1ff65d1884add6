//! What a thread is made to do between its instructions: `Thread.stop` and `Thread.suspend`, which
//! only JDK 17 has, and throwing for an access that has faulted.
//!
//! An order is given while the world is stopped, or by the thread's own signal handler. Its thread obeys at the next call or loop of its
//! Java code, or as it wakes from a wait, where the runtime holds none of its own locks.

use std::cell::Cell;
use std::sync::{Condvar, Mutex};

use super::alarm::Wake;
use super::{Failure, alarm};
use crate::memory::heap::{self, Hold};
use crate::threads::prelude::*;

/// What is wanted of a thread.
#[derive(Default)]
pub(super) struct Orders {
    /// Whether it must look at the rest.
    pub(super) are_pending: Cell<bool>,
    /// A global reference to the exception that it is to throw.
    stop: Cell<Option<Object<'static>>>,
    has_faulted: Cell<bool>,
    is_suspended: Mutex<bool>,
    resumed: Condvar,
}

impl Orders {
    fn set_stop(&self, exception: Option<Object>) {
        let global = exception.and_then(|exception| heap::new_global(exception, Hold::Strong));
        if let Some(earlier) = self.stop.replace(global) {
            // SAFETY: only the cell had it.
            unsafe { heap::delete_global(earlier) };
        }
    }
}

impl Drop for Orders {
    fn drop(&mut self) {
        self.set_stop(None);
    }
}

/// These are for a thread that is stopped.
impl Thread {
    /// It also interrupts the thread, which may be waiting.
    pub(crate) fn order_stop(&self, exception: Object) {
        self.orders.set_stop(Some(exception));
        self.with_interrupt_flag(|flag| flag.set_volatile(true.into()));
        alarm::ring(self.number, Wake::Interrupt);
        self.note_order();
    }

    pub(crate) fn order_suspension(&self, is_suspended: bool) {
        *self.orders.is_suspended.lock().unwrap() = is_suspended;
        self.orders.resumed.notify_one();
        self.note_order();
    }

    pub(crate) fn is_suspended(&self) -> bool {
        *self.orders.is_suspended.lock().unwrap()
    }

    fn note_order(&self) {
        self.orders.are_pending.set(true);
        self.peer().request_safepoint();
    }
}

impl Thread {
    /// Has it throw for an access of compiled code that was passed over.
    pub(crate) fn post_fault(&self) {
        self.orders.has_faulted.set(true);
        self.note_order();
    }

    #[inline]
    pub(crate) fn has_faulted(&self) -> bool {
        self.orders.has_faulted.get()
    }

    /// Throws for that. Unless it does, this is no safepoint.
    #[inline]
    pub(crate) fn check_fault(&self) -> Result<()> {
        if !self.has_faulted() {
            return Ok(());
        }
        self.orders.has_faulted.set(false);
        self.take_exception();
        Err(Failure::Fault.throw(self))
    }

    /// Keeps a fault from `work`, which may not throw, or would leave a class broken if it did.
    #[inline]
    pub(crate) fn deferring_fault<R>(&self, work: impl FnOnce() -> R) -> R {
        let has_faulted = self.orders.has_faulted.take();
        let result = work();
        if has_faulted {
            self.post_fault();
        }
        result
    }

    /// Obeys its orders, at a place that may throw.
    #[inline]
    pub(crate) fn obey(&self) -> Result<()> {
        self.obey_if(|| true)
    }

    /// The same, but puts off an exception unless the place `can_throw`.
    #[inline]
    pub(crate) fn obey_if(&self, can_throw: impl FnOnce() -> bool) -> Result<()> {
        if self.orders.are_pending.get() { self.obey_orders(can_throw) } else { Ok(()) }
    }

    #[cold]
    fn obey_orders(&self, can_throw: impl FnOnce() -> bool) -> Result<()> {
        let Orders { are_pending, stop, has_faulted, is_suspended, resumed } = &self.orders;
        while self.is_suspended() {
            self.blocking(|| drop(resumed.wait_while(is_suspended.lock().unwrap(), |it| *it)));
        }
        if (stop.get().is_some() || has_faulted.get()) && !can_throw() {
            return Ok(());
        }
        are_pending.set(false);
        let thrown = stop.get().map(|exception| self.throw(exception));
        self.orders.set_stop(None);
        thrown.map_or_else(|| self.check_fault(), Err)
    }
}
