//! What each thread has of its own: the record that compiled code sees, handles and a stack.

use std::any::Any;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use oatmill_model::layout::ThreadRecord;

use super::handles::Handles;
use super::locals::Locals;
use super::lock_word::LockWord;
use super::orders::Orders;
use super::signals::Mask;
use super::stacks::{self, LentStack};
use super::statistics::Statistics;
use crate::exception;
use crate::method_trace::ThreadLog;
use crate::prelude::*;
use crate::stack::Link;

/// An attached thread. Another thread touches its cells only while the world is stopped.
#[repr(C)]
pub(crate) struct Thread {
    record: UnsafeCell<ThreadRecord>,
    /// The stack limit, which the record's is too while there is no request.
    stack_limit: Cell<usize>,
    pub(crate) top: Cell<*const Link>,
    /// It names the thread in lock words and alarms, and is used again after the thread's end.
    pub(crate) number: u32,
    pub(super) is_running: AtomicBool,
    pub(super) keeps_process_alive: Cell<bool>,
    pub(super) hash_seed: Cell<u64>,
    /// The array in which `ScopedValue` keeps the bindings that it has looked up, or null.
    pub(crate) scoped_value_cache: Cell<Address>,
    pub(crate) statistics: Statistics,
    pub(super) orders: Orders,
    pub(crate) log: ThreadLog,
    /// How many native methods of the program's own it is in.
    pub(crate) library_calls: AtomicU32,
    /// Whether C has attached it.
    pub(crate) is_foreign: Cell<bool>,
    /// The stack for its calls of Java, if its own is too small, while it is on its own.
    pub(super) lent_stack: Cell<Option<Box<LentStack>>>,
    /// What it gets back when it detaches.
    pub(super) outer_mask: Cell<Option<Mask>>,
    /// An object for each time that C has locked one, and has yet to unlock it.
    pub(super) unscoped_locks: RefCell<VecDeque<Address>>,
    locals: Locals,
    handles: Handles,
}

// SAFETY: see the type's comment; all else that is shared is atomic.
unsafe impl Sync for Thread {}
// SAFETY: nothing in it belongs to the thread that made it.
unsafe impl Send for Thread {}

macro_rules! record_fields {
    ($($name:ident: $atomic:ty,)*) => {$(
        #[inline]
        pub(crate) fn $name(&self) -> &$atomic {
            // SAFETY: the field has this size and alignment, and Rust reaches it only so.
            unsafe { <$atomic>::from_ptr(&raw mut (*self.record.get()).$name) }
        }
    )*};
}

impl Thread {
    /// A blocked thread that has no stack yet.
    pub(super) fn new(number: u32) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let lock_id = LockWord::Thin { owner: number, reentries: 0 }.bits();
        Self {
            record: UnsafeCell::new(crate::code::thread_record(lock_id)),
            stack_limit: Cell::new(0),
            top: Cell::new(std::ptr::null()),
            number,
            is_running: AtomicBool::new(false),
            keeps_process_alive: Cell::new(false),
            scoped_value_cache: Cell::new(Address::NULL),
            statistics: Statistics::default(),
            orders: Orders::default(),
            log: ThreadLog::default(),
            library_calls: AtomicU32::new(0),
            is_foreign: Cell::new(false),
            lent_stack: Cell::new(None),
            outer_mask: Cell::new(None),
            unscoped_locks: RefCell::default(),
            locals: Locals::default(),
            handles: Handles::new(),
            hash_seed: Cell::new(COUNT.fetch_add(1, Ordering::Relaxed)),
        }
    }

    /// The calling thread's one value of this type, which lasts until it detaches.
    #[inline]
    pub(crate) fn local<T: Any + Default>(&self) -> &T {
        self.locals.get()
    }

    record_fields! {
        stack_limit: AtomicU64,
        allocation_top: AtomicU64,
        allocation_end: AtomicU64,
        requests: AtomicU32,
        callee: AtomicU32,
        exception: AtomicU32,
        result: AtomicU32,
    }

    /// Its `java.lang.Thread`, or null.
    pub(super) fn object(&self) -> &Cell<Address> {
        // SAFETY: the field has this size and alignment, and Rust reaches it only so.
        unsafe { &*(&raw const (*self.record.get()).object).cast() }
    }

    /// Has the thread come to [`Self::safepoint`] at its next loop or call.
    pub(crate) fn request_safepoint(&self) {
        self.requests().store(1, Ordering::SeqCst);
        self.stack_limit().store(u64::MAX, Ordering::SeqCst);
    }

    /// Takes that back. Only the thread itself may, and before it looks whether it must stop.
    pub(crate) fn clear_request(&self) {
        self.stack_limit().store(self.stack_limit.get() as u64, Ordering::SeqCst);
        self.requests().store(0, Ordering::SeqCst);
    }

    /// A handle for the object at `address`, unless that is null.
    #[inline]
    pub(crate) fn handle(&self, address: Address) -> Option<Object> {
        (!address.is_null()).then(|| self.handles.push(address))
    }

    /// Releases the handles that `work` makes, so none may be in its result.
    #[inline]
    pub(crate) fn scope<R>(&self, work: impl FnOnce() -> R) -> R {
        let mark = self.handle_mark();
        let result = work();
        self.release_handles(mark);
        result
    }

    #[inline]
    pub(crate) fn handle_mark(&self) -> usize {
        self.handles.len()
    }

    #[inline]
    pub(crate) fn release_handles(&self, mark: usize) {
        self.handles.truncate(mark);
    }

    /// Makes `exception` pending.
    pub(crate) fn throw(&self, exception: Object) -> Thrown {
        self.exception().store(exception.address().0, Ordering::Relaxed);
        Thrown
    }

    /// Takes the pending exception, if there is one.
    pub(crate) fn take_exception(&self) -> Option<Object> {
        self.handle(Address(self.exception().swap(0, Ordering::Relaxed)))
    }

    pub(crate) fn catch(&self, _: Thrown) -> Object {
        self.take_exception().expect("an exception is pending")
    }

    /// Throws `StackOverflowError` if the stack is at its limit.
    #[inline]
    pub(crate) fn check_stack(&self) -> Result<()> {
        self.check_stack_at(stacks::here())
    }

    #[inline]
    pub(crate) fn check_stack_at(&self, stack_pointer: usize) -> Result<()> {
        if stack_pointer > self.stack_limit.get() { Ok(()) } else { Err(self.throw_overflow()) }
    }

    #[cold]
    fn throw_overflow(&self) -> Thrown {
        // It may be the very call that was to strike a binding from the cache.
        self.scoped_value_cache.set(Address::NULL);
        self.with_stack_reserve(|| exception::throw_overflow(self))
    }

    /// Runs `work`, which must not fail for want of stack and needs little, with no limit.
    pub(crate) fn with_stack_reserve<R>(&self, work: impl FnOnce() -> R) -> R {
        let limit = self.stack_limit.get();
        self.move_stack_limit(0);
        let result = work();
        self.move_stack_limit(limit);
        result
    }

    pub(super) fn move_stack_limit(&self, limit: usize) {
        let old = self.stack_limit.replace(limit) as u64;
        // This fails only where a request stands, which must stay.
        _ = self.stack_limit().compare_exchange(
            old,
            limit as u64,
            Ordering::SeqCst,
            Ordering::SeqCst,
        );
    }

    /// Lets `update` replace each reference that the stopped thread holds, null ones too.
    pub(crate) fn update_roots(&self, update: &mut dyn FnMut(&mut Address)) {
        let mut exception = Address(self.exception().load(Ordering::Relaxed));
        update(&mut exception);
        self.exception().store(exception.0, Ordering::Relaxed);
        for word in self.handles.words().chain([self.object(), &self.scoped_value_cache]) {
            let mut address = word.get();
            update(&mut address);
            word.set(address);
        }
        self.unscoped_locks.borrow_mut().iter_mut().for_each(&mut *update);
        self.update_frame_roots(update);
    }
}
