//! Threads as the heap sees them: each has an allocation buffer and handles.

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};

use oatmill_model::layout::ThreadRecord;

use super::handles::Handles;
use crate::memory::prelude::*;

/// The sum of [`Mutator::claimed`] over all threads that there have been.
static CLAIMED: AtomicI64 = AtomicI64::new(0);

/// All threads, while they are stopped.
pub(crate) trait World {
    /// Readies them for a collection, before any object has moved.
    fn prepare(&self);

    /// Lets `update` replace each reference that they hold, null ones too.
    fn update_roots(&self, update: &mut dyn FnMut(&mut Address));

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
}

macro_rules! record_fields {
    ($($name:ident: $atomic:ty,)*) => {$(
        #[inline]
        pub(crate) fn $name(&self) -> &$atomic {
            // SAFETY: the field has this size and alignment, and Rust reaches it only so.
            unsafe { <$atomic>::from_ptr(&raw mut (*self.record.get()).$name) }
        }
    )*};
}

impl Mutator {
    pub(crate) fn new(record: ThreadRecord) -> Self {
        Self { record: record.into(), claimed: Cell::new(0), handles: Handles::new() }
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
    pub(crate) fn object(&self) -> &Cell<Address> {
        // SAFETY: the field has this size and alignment, and Rust reaches it only so.
        unsafe { &*(&raw const (*self.record.get()).object).cast() }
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

    /// Lets `update` replace the references in its record and its handles, null ones too.
    pub(crate) fn update_own_roots(&self, update: &mut dyn FnMut(&mut Address)) {
        let mut exception = Address(self.exception().load(Relaxed));
        update(&mut exception);
        self.exception().store(exception.0, Relaxed);
        for word in self.handles.words().chain([self.object()]) {
            let mut address = word.get();
            update(&mut address);
            word.set(address);
        }
    }

    /// Counts bytes that the thread takes of the heap or, if negative, leaves unused.
    pub(super) fn note_claim(&self, bytes: i64) {
        self.claimed.update(|claimed| claimed + bytes);
        CLAIMED.fetch_add(bytes, Relaxed);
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
        CLAIMED.load(Relaxed) - all.map(Self::buffer_room).sum::<i64>()
    }
}
