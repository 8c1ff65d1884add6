//! The list of attached threads, and the count of those that keep the process alive.

use std::cell::Cell;
use std::sync::atomic::Ordering;
use std::sync::{Condvar, Mutex};

use oatmill_model::layout::ThreadRecord;

use super::alarm::{self, Wake};
use super::safepoint::Blocked;
use super::signals::Mask;
use super::stacks;
use crate::ground::state;
use crate::threads::THREADS;
use crate::threads::prelude::*;

state! {
    non_daemons: Mutex<usize> = Mutex::new(0),
    non_daemon_ended: Condvar = Condvar::new(),
}

thread_local! {
    static CURRENT: Cell<Option<&'static Thread>> = const { Cell::new(None) };
}

/// A thread that is listed and blocked, on its way to the thread of the system that will own it.
#[derive(Clone, Copy)]
pub(crate) struct Unstarted(&'static Thread);

// SAFETY: it takes `unsafe` to reach the thread, and nothing in that belongs to the one that made it.
unsafe impl Send for Unstarted {}

impl Unstarted {
    /// # Safety
    ///
    /// It has not been started, and the caller is running, so that no stopped world looks at it.
    pub(crate) unsafe fn get(&self) -> &Thread {
        self.0
    }

    /// Makes it the calling thread.
    ///
    /// # Safety
    ///
    /// No copy of this is used afterwards.
    pub(crate) unsafe fn start(self) -> Blocked<'static> {
        let thread = self.0;
        thread.move_stack_limit(stacks::limit());
        thread.outer_mask.set(Some(Mask::unblock_needed()));
        // SAFETY: it has no preconditions.
        thread.system_id.store(unsafe { libc::gettid() }, Ordering::Relaxed);
        CURRENT.set(Some(thread));
        Blocked(thread)
    }

    /// # Safety
    ///
    /// It has not been started, and no copy of this is used afterwards.
    pub(crate) unsafe fn abandon(self) {
        // SAFETY: the caller vouches for that.
        unsafe { self.0.unregister() }
    }
}

impl Blocked<'static> {
    /// The calling thread, if it is attached.
    ///
    /// # Safety
    ///
    /// It is blocked.
    pub(crate) unsafe fn current() -> Option<Self> {
        CURRENT.get().map(Self)
    }

    /// Unregisters the thread.
    ///
    /// # Safety
    ///
    /// Neither it nor any of its handles is used afterwards.
    pub(crate) unsafe fn leave(self) {
        CURRENT.set(None);
        if let Some(mask) = self.0.outer_mask.take() {
            mask.restore();
        }
        // SAFETY: the caller vouches for that.
        unsafe { self.0.unregister() };
    }
}

impl Thread {
    /// The calling thread, if it is attached. A signal handler may ask.
    ///
    /// # Safety
    ///
    /// The caller does not get round what a [scope](Self::scope), a raw reference or [`Self::blocking`]
    /// forbids, nor keep the thread past its end.
    #[inline]
    pub(crate) unsafe fn current() -> Option<&'static Self> {
        CURRENT.get()
    }

    pub(crate) fn is_attached() -> bool {
        CURRENT.get().is_some()
    }

    /// Its `java.lang.Thread`, once it has one. It is the caller or is stopped.
    #[inline]
    pub(crate) fn java_thread<'t>(&self, caller: &'t Self) -> Option<Object<'t>> {
        self.object().get(caller)
    }

    /// Adds a thread that is blocked and has no stack yet.
    pub(crate) fn register(record: ThreadRecord) -> Unstarted {
        let number = THREADS.alarm.alarms.claim();
        alarm::take(number, Wake::Permit);
        let thread = Box::leak(Box::new(Self::new(number, record)));
        THREADS.safepoint.attached.lock().unwrap().0.push(thread);
        Unstarted(thread)
    }

    /// Gives it its `java.lang.Thread`.
    ///
    /// # Safety
    ///
    /// That has a flag for interrupts at this offset.
    pub(crate) unsafe fn set_object(
        &self,
        object: Object,
        interrupted_offset: u32,
        is_daemon: bool,
    ) {
        self.interrupted_offset.set(interrupted_offset);
        self.object().set(Some(object));
        self.current().set(Some(object));
        self.keeps_process_alive.set(!is_daemon);
        *THREADS.registry.non_daemons.lock().unwrap() += usize::from(!is_daemon);
    }

    /// # Safety
    ///
    /// No reference to it is used afterwards.
    unsafe fn unregister(&'static self) {
        THREADS.safepoint.attached.lock().unwrap().0.retain(|&other| !std::ptr::eq(other, self));
        if self.keeps_process_alive.get() {
            *THREADS.registry.non_daemons.lock().unwrap() -= 1;
            THREADS.registry.non_daemon_ended.notify_all();
        }
        let numbers = [self.number, self.spare_owner.get()].into_iter();
        numbers.filter(|&it| it != 0).for_each(|it| THREADS.alarm.alarms.release(it));
        // SAFETY: `register` leaked it, and other threads reach it only through the list.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(self).cast_mut()) });
    }
}

/// Waits, detached, until only daemon threads are left.
pub(crate) fn await_non_daemons() {
    drop(
        THREADS
            .registry
            .non_daemon_ended
            .wait_while(THREADS.registry.non_daemons.lock().unwrap(), |count| *count > 0),
    );
}
