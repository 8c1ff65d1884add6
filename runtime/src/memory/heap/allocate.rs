//! Finding room for an object: in the thread's buffer, in a new one, or else after a collection.
//!
//! A new object is young, or else all its cards are dirty. So until the next safepoint, compiled
//! code may store into it without the write barrier.

use std::cell::Cell;
use std::mem::offset_of;
use std::sync::atomic::{Ordering, fence};

use oatmill_model::layout::{ArrayHeader, ClassRecord, ObjectHeader};

use super::space::{Block, is_young};
use super::{Cause, Collection, Event, Heap, heap, mark_cards, unloading};
use crate::memory::prelude::*;
use crate::memory::{Shape, World};

const HEADER: u32 = size_of::<ObjectHeader>() as u32;
/// What a thread may allocate after an `OutOfMemoryError`, since a handler may have to ask a class
/// loader for the class that it catches.
const GRACE: u64 = 64 << 10;

thread_local! {
    static IS_MAKING_ERROR: Cell<bool> = const { Cell::new(false) };
    /// How many more bytes the thread may take even if they come from the reserve.
    static GRACE_LEFT: Cell<u64> = const { Cell::new(0) };
}

/// An object that is to be made.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    record: Address,
    size: u64,
    length: Option<u32>,
}

/// Says that there was no room, and how many collections there had been by then.
pub(crate) struct Shortage(u64);

impl Request {
    #[inline]
    pub(crate) fn instance(shape: &Shape) -> Self {
        Self { record: shape.record, size: shape.base_size.into(), length: None }
    }

    #[inline]
    pub(crate) fn array(shape: &Shape, length: u32) -> Self {
        Self { record: shape.record, size: shape.array_size(length), length: Some(length) }
    }

    #[inline]
    pub(crate) fn like(original: Object) -> Self {
        let (shape, original) = (Shape::of(original.address()), original.address());
        let length = shape.is_array().then(|| original.length());
        Self { record: shape.record, size: shape.size_of(original), length }
    }

    /// Copies all but the header to a new object.
    ///
    /// # Safety
    ///
    /// That was made [like](Self::like) the original, by this request.
    #[inline]
    pub(crate) unsafe fn copy(self, original: WideAddress, copy: WideAddress) {
        // SAFETY: the two have one shape and size.
        unsafe {
            copy.plus(HEADER).copy_from(original.plus(HEADER), self.size - u64::from(HEADER))
        };
    }

    /// Makes it if the thread's buffer has room.
    #[inline]
    pub(crate) fn in_buffer(self, thread: &Mutator) -> Option<Object<'_>> {
        bump(thread, self.size).map(|address| self.build(thread, address))
    }

    /// Makes it if that takes no collection.
    pub(crate) fn in_heap(self, thread: &Mutator) -> Result<Object<'_>, Shortage> {
        let block = {
            let mut heap = heap();
            let is_due = heap.policy.is_stress_due() || unloading::is_requested();
            let block = if is_due { None } else { heap.claim(self.size, false) };
            block.ok_or(Shortage(heap.collections))?
        };
        Ok(self.build_in(thread, &block))
    }

    /// Collects, unless another thread has made room since the shortage. The object is made before
    /// the world resumes, so that no other thread can take that room.
    pub(crate) fn after_collecting<'t>(
        self,
        thread: &'t Mutator,
        world: &mut dyn World,
        Shortage(collections): Shortage,
    ) -> Option<Object<'t>> {
        let mut heap = heap();
        let has_collected = heap.collections != collections;
        let block = has_collected.then(|| heap.claim(self.size, false)).flatten();
        let block = block.or_else(|| heap.collect_and_claim(world, self.size))?;
        Some(self.build_in(thread, &block))
    }

    #[inline]
    fn write_header(self, address: WideAddress) {
        address.set(offset_of!(ObjectHeader, class) as u32, self.record);
        if let Some(length) = self.length {
            address.set(offset_of!(ArrayHeader, length) as u32, length);
        }
        freeze();
    }

    /// Makes it at the start of zeroed memory.
    #[inline]
    fn build(self, thread: &Mutator, address: WideAddress) -> Object<'_> {
        self.write_header(address);
        thread
            .handle(RawRef::at(address.compressed(), NoSafepoint::new()))
            .expect("the heap is not at null")
    }

    /// Makes it at the start of `block`, any rest of which becomes the thread's buffer.
    fn build_in<'t>(self, thread: &'t Mutator, block: &Block) -> Object<'t> {
        block.zero();
        thread.note_claim(block.size.cast_signed());
        if block.size > self.size {
            thread.retire_buffer();
            thread.allocation_top().store(block.start.0 + self.size, Ordering::Relaxed);
            thread.allocation_end().store(block.start.0 + block.size, Ordering::Relaxed);
        }
        let object = self.build(thread, block.start);
        dirty_if_old(object);
        object
    }
}

/// An instance, if the thread's buffer has room.
///
/// # Safety
///
/// The record is that of a class whose instances have this size.
#[inline(always)]
pub(crate) unsafe fn try_new_object(
    thread: &Mutator,
    record: Address,
    size: u32,
) -> Option<CompressedRef> {
    let object = bump(thread, size.into())?;
    Request { record, size: size.into(), length: None }.write_header(object);
    Some(object.compressed())
}

/// An array, if the thread's buffer has room.
#[inline]
pub(crate) fn try_new_array<'a>(
    thread: &Mutator,
    proof: NoSafepoint<'a>,
    shape: &Shape,
    length: u32,
) -> Option<RawRef<'a>> {
    let request = Request::array(shape, length);
    let array = bump(thread, request.size)?;
    request.write_header(array);
    RawRef::at(array.compressed(), proof)
}

/// A shallow copy, if the thread's buffer has room and there is no finalizer.
#[inline]
pub(crate) fn try_duplicate<'a>(thread: &Mutator, original: RawRef<'a>) -> Option<RawRef<'a>> {
    let (proof, original) = (original.proof(), original.address());
    let shape = Some(Shape::of(original)).filter(|shape| !shape.has_finalizer)?;
    let request = Request { record: shape.record, size: shape.size_of(original), length: None };
    let copy = bump(thread, request.size)?;
    // SAFETY: the copy has the size of the original, and gets its class.
    unsafe { request.copy(original, copy) };
    request.write_header(copy);
    RawRef::at(copy.compressed(), proof)
}

/// For a new object that was born old, or that has been through a safepoint.
pub(crate) fn dirty_if_old(object: Object) {
    let (address, shape) = (object.address(), Shape::of(object.address()));
    if !is_young(address) && (shape.has_references() || shape.referent.is_some()) {
        mark_cards(address, shape.size_of(address));
    }
}

/// Lets `make` have the heap's last bytes for an error, unless the thread is already making one.
pub(crate) fn with_error_reserve<R>(make: impl FnOnce() -> R) -> Option<R> {
    if IS_MAKING_ERROR.replace(true) {
        return None;
    }
    let made = make();
    IS_MAKING_ERROR.set(false);
    GRACE_LEFT.set(GRACE);
    Some(made)
}

/// Keeps what has been written to new objects ahead of any store that shows them to another thread.
/// An allocation does this for the header, and Rust must for what stands for final fields.
#[inline]
pub(crate) fn freeze() {
    fence(Ordering::Release);
}

/// What `Object`'s constructor does.
#[inline]
pub(crate) fn mark_constructed(object: RawRef<'_>) {
    let (record, object) = (object.class_record().0, object.address());
    object.set(record.get(offset_of!(ClassRecord, constructed_offset) as u32), record);
}

#[inline]
fn bump(thread: &Mutator, size: u64) -> Option<WideAddress> {
    let top = thread.allocation_top().load(Ordering::Relaxed);
    (top + size <= thread.allocation_end().load(Ordering::Relaxed)).then(|| {
        thread.allocation_top().store(top + size, Ordering::Relaxed);
        WideAddress(top)
    })
}

fn has_grace(size: u64) -> bool {
    IS_MAKING_ERROR.get() || size <= GRACE_LEFT.get()
}

impl Heap {
    /// Room for an object, and for a new buffer after it if it is small. Only a heap that has just
    /// been collected in full may `grow` past the old space's limit.
    fn claim(&mut self, size: u64, grow: bool) -> Option<Block> {
        let Self { spaces, policy, .. } = self;
        let has_grace = has_grace(size);
        let room = policy.room(spaces, has_grace);
        if policy.is_large(size) {
            let fits = size <= room && (grow || spaces.old.used() + size <= policy.old_limit);
            let block = fits.then(|| spaces.take_old(size));
            return block.inspect(|_| (self.observer)(&Event::Growth(self.usage())));
        }
        // A larger object leaves the thread its buffer, of which much may be left.
        let buffer = policy.buffer_size();
        let wanted = if size <= buffer / 4 && !has_grace { buffer } else { size };
        let fits = wanted <= room && spaces.eden.used() + wanted <= policy.eden_size;
        fits.then(|| {
            GRACE_LEFT.set(GRACE_LEFT.get().saturating_sub(wanted));
            spaces.eden.take(wanted)
        })
    }

    /// Tries ever more thorough collections.
    fn collect_and_claim(&mut self, world: &dyn World, size: u64) -> Option<Block> {
        if size > self.policy.max {
            return None;
        }
        let (first, cause) = match unloading::is_requested() {
            true => (Collection::Full, Cause::Metadata),
            false => (self.policy.choose(&self.spaces, size), Cause::Allocation),
        };
        let collections = [Collection::Young, Collection::Full, Collection::LastResort];
        collections.into_iter().skip_while(|&it| it != first).find_map(|collection| {
            self.collect(
                world,
                collection,
                if collection == first { cause } else { Cause::Allocation },
            );
            let spare = self.policy.room(&self.spaces, false).saturating_sub(size);
            let is_enough = spare >= self.policy.least_room() || has_grace(size);
            is_enough.then(|| self.claim(size, collection != Collection::Young)).flatten()
        })
    }
}
