//! Threads as the heap sees them: each has an allocation buffer and handles.

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};

use oatmill_model::layout::ThreadRecord;

use super::handles::Handles;
use crate::ground::state;
use crate::memory::MEMORY;
use crate::memory::prelude::*;

state! {
    /// The sum of [`Mutator::claimed`] over all threads that there have been.
    claimed: AtomicI64 = AtomicI64::new(0),
}

/// All threads, while they are stopped. A collection borrows it mutably.
///
/// # Safety
///
/// No other thread runs while it exists, and it shows every root and group that threads hold.
pub(crate) unsafe trait World {
    /// Lets raw references be held until the next collection.
    fn no_safepoint(&self) -> NoSafepoint<'_> {
        NoSafepoint::new()
    }

    /// Readies them for a collection, before any object has moved.
    fn prepare(&self);

    /// Lets `update` replace each reference that they hold, null ones too.
    fn update_roots(&self, update: &mut dyn FnMut(&Root));

    /// Visits each group that their frames may still use.
    fn each_running_group(&self, visit: &mut dyn FnMut(Group));

    /// Ends a full collection. Whatever leads to a [dying](Group::is_dying) group must be dropped.
    fn purge(&self, is_any_dying: bool);
}

/// The part of a thread that touches objects. It starts with the record that compiled code sees.
#[repr(C)]
pub(crate) struct Mutator {
    record: UnsafeCell<ThreadRecord>,
    /// The bytes that it has allocated, and those that are left in its buffer.
    claimed: Cell<i64>,
    handles: Handles,
    /// Where its identity hashes come from.
    pub(crate) hash_seed: Cell<u64>,
    /// Its own `java.lang.Thread`, or null. A virtual thread may be [current](Self::current) on it.
    object: Root,
    /// The array in which `ScopedValue` keeps the bindings that it has looked up, or null.
    pub(crate) scoped_value_cache: Root,
    /// How many critical sections keep its innermost continuation from yielding.
    pub(crate) pins: Cell<u32>,
}

macro_rules! record_fields {
    ($($visibility:vis $name:ident: $atomic:ty,)*) => {$(
        #[inline]
        $visibility fn $name(&self) -> &$atomic {
            // SAFETY: the field has this size and alignment, and Rust reaches it only so.
            unsafe { <$atomic>::from_ptr(&raw mut (*self.record.get()).$name) }
        }
    )*};
}

impl Mutator {
    pub(crate) fn new(record: ThreadRecord, hash_seed: u64) -> Self {
        Self {
            record: record.into(),
            claimed: Cell::new(0),
            handles: Handles::new(),
            hash_seed: Cell::new(hash_seed),
            object: Root::null(),
            scoped_value_cache: Root::null(),
            pins: Cell::new(0),
        }
    }

    record_fields! {
        pub(crate) stack_limit: AtomicU64,
        pub(super) allocation_top: AtomicU64,
        pub(super) allocation_end: AtomicU64,
        pub(crate) requests: AtomicU32,
        pub(crate) callee: AtomicU32,
        exception: AtomicU32,
        pub(crate) result: AtomicU32,
        pub(crate) lock_id: AtomicU32,
    }

    #[inline]
    pub(crate) fn has_exception(&self) -> bool {
        self.exception().load(Relaxed) != 0
    }

    #[inline]
    pub(crate) fn set_exception(&self, exception: Object) {
        self.exception().store(exception.compressed().0, Relaxed);
    }

    #[inline]
    pub(crate) fn set_raw_exception(&self, exception: RawRef<'_>) {
        self.exception().store(exception.bits(), Relaxed);
    }

    /// Takes the pending exception, or null, as a register holds it.
    #[inline]
    pub(crate) fn take_exception_bits(&self) -> u32 {
        self.exception().swap(0, Relaxed)
    }

    pub(crate) fn object(&self) -> &Root {
        &self.object
    }

    /// What `Thread.currentThread` answers.
    pub(crate) fn current(&self) -> &Root {
        // SAFETY: the field has this size and alignment, and Rust reaches it only so.
        unsafe { &*(&raw const (*self.record.get()).object).cast() }
    }

    /// A handle for the object, unless that is null.
    #[inline]
    pub(crate) fn handle(&self, object: Option<RawRef<'_>>) -> Option<Object<'_>> {
        object.map(|object| self.handles.push(object.compressed()))
    }

    /// # Safety
    ///
    /// The number is null or a reference, and no safepoint has come since it was taken.
    #[inline]
    pub(crate) unsafe fn handle_at(&self, bits: u32) -> Option<Object<'_>> {
        // SAFETY: the caller vouches for it.
        self.handle(unsafe { RawRef::from_bits(bits) })
    }

    /// Lets `work` hold raw references. It gets the part of the thread that has no safepoint.
    #[inline]
    pub(crate) fn without_safepoint<'t, R>(
        &'t self,
        work: impl FnOnce(&'t Self, NoSafepoint<'_>) -> R + Threadless,
    ) -> R {
        work(self, NoSafepoint::new())
    }

    /// Releases the handles that `work` makes. They borrow its argument, so none can get out.
    #[inline]
    pub(crate) fn scope<R>(&self, work: impl FnOnce(&Self) -> R + Threadless) -> R {
        let mark = self.handle_mark();
        let result = work(self);
        // SAFETY: see above.
        unsafe { self.release_handles(mark) };
        result
    }

    #[inline]
    pub(crate) fn handle_mark(&self) -> usize {
        self.handles.len()
    }

    /// # Safety
    ///
    /// No handle that was made since the mark is used again.
    #[inline]
    pub(crate) unsafe fn release_handles(&self, mark: usize) {
        self.handles.truncate(mark);
    }

    /// Lets `update` replace the references in its record and its handles, null ones too.
    pub(crate) fn update_own_roots(&self, update: &mut dyn FnMut(&Root)) {
        let exception = Root(Cell::new(CompressedRef(self.exception().load(Relaxed))));
        update(&exception);
        self.exception().store(exception.compressed().0, Relaxed);
        let own = [&self.object, self.current(), &self.scoped_value_cache];
        self.handles.words().chain(own).for_each(update);
    }

    /// Counts bytes that the thread takes of the heap or, if negative, leaves unused.
    pub(super) fn note_claim(&self, bytes: i64) {
        self.claimed.update(|claimed| claimed + bytes);
        MEMORY.mutator.claimed.fetch_add(bytes, Relaxed);
    }

    /// Takes away its allocation buffer.
    pub(crate) fn retire_buffer(&self) {
        self.note_claim(-self.buffer_room());
        self.allocation_top().store(0, Relaxed);
        self.allocation_end().store(0, Relaxed);
    }

    /// The bytes that are left in its allocation buffer.
    fn buffer_room(&self) -> i64 {
        (self.allocation_end().load(Relaxed) - self.allocation_top().load(Relaxed)).cast_signed()
    }

    pub(crate) fn allocated_bytes(&self) -> i64 {
        self.claimed.get() - self.buffer_room()
    }

    /// The bytes that have ever been allocated. `all` are the threads of a stopped world.
    pub(crate) fn total_allocated_bytes<'a>(all: impl Iterator<Item = &'a Self>) -> i64 {
        MEMORY.mutator.claimed.load(Relaxed) - all.map(Self::buffer_room).sum::<i64>()
    }
}
