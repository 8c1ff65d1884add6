//! Making objects, and `OutOfMemoryError` when that cannot be done.
//!
//! A new object is young, or else all its cards are dirty. So until the next safepoint, compiled
//! code may store into it without the write barrier.

use std::cell::Cell;
use std::mem::offset_of;
use std::sync::OnceLock;
use std::sync::atomic::{Ordering, fence};

use oatmill_model::layout::{ArrayHeader, ClassRecord, ObjectHeader};

use super::space::{Block, MAX_HEAP, is_young};
use super::{Cause, Collection, Event, Heap, heap, mark_cards, retire_thread};
use crate::console::give_up;
use crate::jdk::heap::{OUT_OF_MEMORY_ERROR, REGISTER_FINALIZER};
use crate::jdk::startup::THROWABLE_MESSAGE;
use crate::memory::Plain;
use crate::prelude::*;
use crate::strings;

/// HotSpot's limit.
const MAX_LENGTH: i32 = i32::MAX - 2;
const HEADER: u32 = size_of::<ObjectHeader>() as u32;
const HEAP_IS_FULL: &str = "Java heap space";
/// What a thread may allocate after an `OutOfMemoryError`, since a handler may have to ask a class
/// loader for the class that it catches.
const GRACE: u32 = 64 << 10;

/// Is thrown when there is no room even for an error.
static LAST_ERROR: OnceLock<Global> = OnceLock::new();

thread_local! {
    static IS_MAKING_ERROR: Cell<bool> = const { Cell::new(false) };
    /// How many more bytes the thread may take even if they come from the reserve.
    static GRACE_LEFT: Cell<u32> = const { Cell::new(0) };
}

/// A zeroed instance, whether or not its class is initialised or abstract. It is registered if it
/// has a finalizer.
#[inline]
pub(crate) fn new_object(thread: &Thread, class: Class) -> Result<Object> {
    let object = allocate(thread, Request { class, size: class.shape().base_size, length: None })?;
    register(thread, object, class)
}

/// An array of this array class. A negative length throws.
#[inline]
pub(crate) fn new_array(thread: &Thread, class: Class, length: i32) -> Result<Object> {
    let size = class.shape().array_size(length.cast_unsigned());
    if !(0..=MAX_LENGTH).contains(&length) || size > MAX_HEAP.into() {
        return Err(refuse_length(thread, length));
    }
    allocate(thread, Request { class, size: size as u32, length: Some(length.cast_unsigned()) })
}

/// Nested arrays of this array class, outermost length first.
pub(crate) fn new_multi_array(thread: &Thread, class: Class, lengths: &[i32]) -> Result<Object> {
    if let Some(&negative) = lengths.iter().find(|&&length| length < 0) {
        return Err(refuse_length(thread, negative));
    }
    let (&length, inner) = lengths.split_first().expect("an array has a dimension");
    let array = new_array(thread, class, length)?;
    if let Some(component) = class.component().filter(|_| !inner.is_empty()) {
        for index in 0..array.length() {
            thread.scope(|| {
                new_multi_array(thread, component, inner)
                    .map(|it| array.set_element(index, Some(it)))
            })?;
        }
        dirty_if_old(array);
    }
    Ok(array)
}

pub(crate) fn new_primitive_array<T: Plain>(
    thread: &Thread,
    element: Storage,
    values: &[T],
) -> Result<Object> {
    let array = new_array_of(thread, Class::primitive(Some(element)), values.len())?;
    array.write(values);
    Ok(array)
}

/// An array whose element class is `component`.
pub(crate) fn new_object_array(
    thread: &Thread,
    component: Class,
    elements: &[Option<Object>],
) -> Result<Object> {
    let array = new_array_of(thread, component, elements.len())?;
    (0..).zip(elements).for_each(|(index, &element)| array.set_element(index, element));
    Ok(array)
}

fn new_array_of(thread: &Thread, component: Class, length: usize) -> Result<Object> {
    new_array(thread, component.array(thread)?, length.try_into().unwrap_or(i32::MAX))
}

/// A shallow copy, with a lock and an identity of its own.
pub(crate) fn duplicate(thread: &Thread, original: Object) -> Result<Object> {
    let class = original.class();
    let shape = class.shape();
    let size = shape.size_of(original.address());
    let length = shape.is_array().then(|| original.length());
    let copy = allocate(thread, Request { class, size, length })?;
    copy.address().plus(HEADER).copy_from(original.address().plus(HEADER), size - HEADER);
    mark_constructed(copy.address());
    freeze();
    register(thread, copy, class)
}

/// Like [`new_array`], if the thread's buffer has room. This is no safepoint.
#[inline]
pub(crate) fn try_new_array(thread: &Thread, class: Class, length: u32) -> Option<Address> {
    let array = bump(thread, class.shape().array_size(length))?;
    Request { class, size: 0, length: Some(length) }.write_header(array);
    Some(array)
}

/// Like [`duplicate`], if the thread's buffer has room and there is no finalizer. This is no safepoint.
#[inline]
pub(crate) fn try_duplicate(thread: &Thread, original: Address) -> Option<Address> {
    let class = Some(original.class()).filter(|class| !class.shape().has_finalizer)?;
    let size = class.shape().size_of(original);
    let copy = bump(thread, size.into())?;
    copy.plus(HEADER).copy_from(original.plus(HEADER), size - HEADER);
    Request { class, size, length: None }.write_header(copy);
    Some(copy)
}

/// Keeps what has been written to new objects ahead of any store that shows them to another thread.
/// An allocation does this for the header, and Rust must for what stands for final fields.
#[inline]
pub(crate) fn freeze() {
    fence(Ordering::Release);
}

/// What `Object`'s constructor does.
#[inline]
pub(crate) fn mark_constructed(object: Address) {
    let record: Address = object.get(offset_of!(ObjectHeader, class) as u32);
    object.set(record.get(offset_of!(ClassRecord, constructed_offset) as u32), record);
}

#[inline]
fn register(thread: &Thread, object: Object, class: Class) -> Result<Object> {
    if class.shape().has_finalizer {
        REGISTER_FINALIZER.call(thread, &[object.into()])?;
        dirty_if_old(object);
    }
    Ok(object)
}

/// For a new object that was born old, or that has been through a safepoint.
fn dirty_if_old(object: Object) {
    let (address, shape) = (object.address(), object.class().shape());
    if !is_young(address) && (shape.has_references() || shape.referent.is_some()) {
        mark_cards(address, shape.size_of(address));
    }
}

/// An object that is to be made.
#[derive(Clone, Copy)]
struct Request {
    class: Class,
    size: u32,
    length: Option<u32>,
}

impl Request {
    #[inline]
    fn write_header(self, address: Address) {
        address.set(offset_of!(ObjectHeader, class) as u32, self.class.record());
        if let Some(length) = self.length {
            address.set(offset_of!(ArrayHeader, length) as u32, length);
        }
        freeze();
    }

    /// Makes it at the start of zeroed memory.
    #[inline]
    fn build(self, thread: &Thread, address: Address) -> Object {
        self.write_header(address);
        thread.handle(address).expect("the heap is not at null")
    }

    /// Makes it at the start of `block`, any rest of which becomes the thread's buffer.
    fn build_in(self, thread: &Thread, block: &Block) -> Object {
        block.zero();
        thread.statistics.note_claim(block.size.into());
        if block.size > self.size {
            retire_thread(thread);
            thread.allocation_top().store(block.start.plus(self.size).0.into(), Ordering::Relaxed);
            thread.allocation_end().store(block.start.plus(block.size).0.into(), Ordering::Relaxed);
        }
        let object = self.build(thread, block.start);
        dirty_if_old(object);
        object
    }
}

#[inline]
fn allocate(thread: &Thread, request: Request) -> Result<Object> {
    match bump(thread, request.size.into()) {
        Some(address) => Ok(request.build(thread, address)),
        None => allocate_slowly(thread, request),
    }
}

#[inline]
fn bump(thread: &Thread, size: u64) -> Option<Address> {
    let top = thread.allocation_top().load(Ordering::Relaxed);
    (top + size <= thread.allocation_end().load(Ordering::Relaxed)).then(|| {
        thread.allocation_top().store(top + size, Ordering::Relaxed);
        Address(top as u32)
    })
}

#[cold]
fn allocate_slowly(thread: &Thread, request: Request) -> Result<Object> {
    let (block, collections) = {
        let mut heap = heap();
        let block =
            if heap.policy.is_stress_due() { None } else { heap.claim(request.size, false) };
        (block, heap.collections)
    };
    if let Some(block) = block {
        return Ok(request.build_in(thread, &block));
    }
    // It is built before the world resumes, so no other thread can take the room that was made.
    let object = thread.stop_the_world(|threads| {
        let mut heap = heap();
        let has_collected = heap.collections != collections;
        let block = has_collected.then(|| heap.claim(request.size, false)).flatten();
        let block = block.or_else(|| heap.collect_and_claim(threads, request.size))?;
        Some(request.build_in(thread, &block))
    });
    object.ok_or_else(|| throw_out_of_memory(thread, HEAP_IS_FULL))
}

fn has_grace(size: u32) -> bool {
    IS_MAKING_ERROR.get() || size <= GRACE_LEFT.get()
}

impl Heap {
    /// Room for an object, and for a new buffer after it if it is small. Only a heap that has just
    /// been collected in full may `grow` past the old space's limit.
    fn claim(&mut self, size: u32, grow: bool) -> Option<Block> {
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
    fn collect_and_claim(&mut self, threads: &[&Thread], size: u32) -> Option<Block> {
        if size > self.policy.max {
            return None;
        }
        let first = self.policy.choose(&self.spaces, size);
        let collections = [Collection::Young, Collection::Full, Collection::LastResort];
        collections.into_iter().skip_while(|&it| it != first).find_map(|collection| {
            self.collect(threads, collection, Cause::Allocation);
            let spare = self.policy.room(&self.spaces, false).saturating_sub(size);
            let is_enough = spare >= self.policy.least_room() || has_grace(size);
            is_enough.then(|| self.claim(size, collection != Collection::Young)).flatten()
        })
    }
}

#[cold]
fn refuse_length(thread: &Thread, length: i32) -> Thrown {
    match length {
        ..0 => Exception::NEGATIVE_ARRAY_SIZE.throw(thread, length),
        0..=MAX_LENGTH => throw_out_of_memory(thread, HEAP_IS_FULL),
        _ => throw_out_of_memory(thread, "Requested array size exceeds VM limit"),
    }
}

/// Makes the error of last resort, which has no stack trace, the first time that any is thrown:
/// the reserve is still whole then, and most programs never pay for it. There may be no second
/// chance, so it must not overflow the stack.
fn preallocate_error(thread: &Thread) -> Result<()> {
    if LAST_ERROR.get().is_none() {
        let error = new_object(thread, OUT_OF_MEMORY_ERROR.initialize(thread)?)?;
        THROWABLE_MESSAGE.set(error, strings::new(thread, HEAP_IS_FULL)?);
        LAST_ERROR.get_or_init(|| Global::new(Some(error)));
    }
    Ok(())
}

#[cold]
fn throw_out_of_memory(thread: &Thread, message: &str) -> Thrown {
    if IS_MAKING_ERROR.replace(true) {
        let error = LAST_ERROR.get().and_then(|error| error.get(thread));
        return thread.throw(error.unwrap_or_else(|| give_up("the heap has no room for an error")));
    }
    crate::fatal::note_out_of_memory(thread, message);
    let thrown = thread.scope(|| match thread.with_stack_reserve(|| preallocate_error(thread)) {
        Ok(()) => Exception::OUT_OF_MEMORY.throw(thread, message),
        Err(thrown) => thrown,
    });
    IS_MAKING_ERROR.set(false);
    GRACE_LEFT.set(GRACE);
    thrown
}
