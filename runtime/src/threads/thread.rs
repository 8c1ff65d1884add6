//! What each thread has of its own: the record that compiled code sees, handles and a stack.

use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use oatmill_model::layout::ThreadRecord;

use super::lock_word::LockWord;
use super::orders::Orders;
use super::statistics::Statistics;
use crate::method_trace::ThreadLog;
use crate::prelude::*;
use crate::stack::Link;

const MAX_HANDLES: usize = 1 << 20;
/// The stack that is kept below the limit for the runtime and for native code.
pub(crate) const STACK_RESERVE: usize = 256 << 10;
/// How much of that the making of a `StackOverflowError` may use.
const OVERFLOW_ALLOWANCE: usize = 128 << 10;

/// An attached thread. Another thread touches its cells only while the world is stopped.
#[repr(C)]
pub(crate) struct Thread {
    record: UnsafeCell<ThreadRecord>,
    /// The stack limit, which the record's is too while there is no request.
    stack_limit: Cell<usize>,
    is_overflowing: Cell<bool>,
    /// Only the first `handle_count` are initialised, so a new thread touches no page of them.
    handles: Box<[MaybeUninit<Cell<Address>>]>,
    handle_count: Cell<usize>,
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
            is_overflowing: Cell::new(false),
            handles: Box::new_uninit_slice(MAX_HANDLES),
            handle_count: Cell::new(0),
            top: Cell::new(std::ptr::null()),
            number,
            is_running: AtomicBool::new(false),
            keeps_process_alive: Cell::new(false),
            scoped_value_cache: Cell::new(Address::NULL),
            statistics: Statistics::default(),
            orders: Orders::default(),
            log: ThreadLog::default(),
            hash_seed: Cell::new(COUNT.fetch_add(1, Ordering::Relaxed)),
        }
    }

    /// Lets its stack grow down to `end`.
    pub(super) fn set_stack_end(&self, end: usize) {
        self.move_stack_limit(end + STACK_RESERVE);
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
        (!address.is_null()).then(|| {
            let word =
                self.handles.get(self.handle_count.get()).expect("too many local references");
            self.handle_count.set(self.handle_count.get() + 1);
            // SAFETY: the word is a cell, and only this thread writes to it while it runs.
            unsafe { word.as_ptr().cast::<Address>().cast_mut().write(address) };
            Object(NonNull::from(word).cast())
        })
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
        self.handle_count.get()
    }

    #[inline]
    pub(crate) fn release_handles(&self, mark: usize) {
        self.handle_count.set(mark);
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
        let here = 0_u8;
        self.check_stack_at((&raw const here).addr())
    }

    #[inline]
    pub(crate) fn check_stack_at(&self, stack_pointer: usize) -> Result<()> {
        if stack_pointer > self.stack_limit.get() { Ok(()) } else { Err(self.throw_overflow()) }
    }

    /// The error's constructor is Java code too, so the limit gives way while it runs.
    #[cold]
    fn throw_overflow(&self) -> Thrown {
        assert!(
            !self.is_overflowing.replace(true),
            "the stack overflowed again while that was reported"
        );
        // It may be the very call that was to strike a binding from the cache.
        self.scoped_value_cache.set(Address::NULL);
        let limit = self.stack_limit.get();
        self.move_stack_limit(limit - OVERFLOW_ALLOWANCE);
        let thrown = self.scope(|| Exception::STACK_OVERFLOW.throw_bare(self));
        self.move_stack_limit(limit);
        self.is_overflowing.set(false);
        thrown
    }

    fn move_stack_limit(&self, limit: usize) {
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
        // SAFETY: `handle` has written each word below the count.
        let handles = unsafe { self.handles[..self.handle_count.get()].assume_init_ref() };
        for word in handles.iter().chain([self.object(), &self.scoped_value_cache]) {
            let mut address = word.get();
            update(&mut address);
            word.set(address);
        }
        self.update_frame_roots(update);
    }
}
