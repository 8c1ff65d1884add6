//! Making objects of a class, and `OutOfMemoryError` when that cannot be done. Each is a safepoint.

use std::sync::OnceLock;

use super::jdk::lang::THROWABLE_MESSAGE;
use super::jdk::{KnownClass, KnownMethod};
use super::{UPCALLS, strings};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::ground::console::give_up;
use crate::ground::state;
use crate::memory::Plain;
use crate::memory::heap::{self, Request};

static FINALIZER: KnownClass = KnownClass::new("java/lang/ref/Finalizer");
static REGISTER_FINALIZER: KnownMethod = FINALIZER.method("register", "(Ljava/lang/Object;)V");
static OUT_OF_MEMORY_ERROR: KnownClass = KnownClass::new("java/lang/OutOfMemoryError");

/// HotSpot's limit.
const MAX_LENGTH: i32 = i32::MAX - 2;
const HEAP_IS_FULL: &str = "Java heap space";

state! {
    /// Is thrown when there is no room even for an error.
    last_error: OnceLock<Global> = OnceLock::new(),
}

/// A zeroed instance, whether or not its class is initialised or abstract. It is registered if it
/// has a finalizer.
#[inline]
pub(crate) fn new_object(thread: &Thread, class: Class) -> Result<Object<'_>> {
    register(thread, allocate(thread, Request::instance(class.shape()))?, class)
}

/// Initialises a class, allocates an instance and runs the constructor with this descriptor.
pub(crate) fn construct<'t>(
    thread: &'t Thread,
    class: Class,
    descriptor: &str,
    args: &[Value],
) -> Result<Object<'t>> {
    class.initialize(thread)?;
    let Some(constructor) = class.declared_method("<init>", descriptor) else {
        return Err(Exception::NO_SUCH_METHOD
            .throw(thread, format_args!("{}.<init>{descriptor}", class.name().dotted())));
    };
    let object = new_object(thread, class)?;
    UPCALLS.call(thread, constructor, &[&[object.into()], args].concat())?;
    Ok(object)
}

/// An array of this array class. A negative length throws.
#[inline]
pub(crate) fn new_array(thread: &Thread, class: Class, length: i32) -> Result<Object<'_>> {
    match length {
        0..=MAX_LENGTH => allocate(thread, Request::array(class.shape(), length.cast_unsigned())),
        _ => Err(refuse_length(thread, length)),
    }
}

/// Nested arrays of this array class, outermost length first.
pub(crate) fn new_multi_array<'t>(
    thread: &'t Thread,
    class: Class,
    lengths: &[i32],
) -> Result<Object<'t>> {
    if let Some(&negative) = lengths.iter().find(|&&length| length < 0) {
        return Err(refuse_length(thread, negative));
    }
    let (&length, inner) = lengths.split_first().expect("an array has a dimension");
    let array = new_array(thread, class, length)?;
    if let Some(component) = class.component().filter(|_| !inner.is_empty()) {
        for index in 0..array.length() {
            thread.scope(|thread| {
                new_multi_array(thread, component, inner)
                    .map(|it| array.set_element(index, Some(it)))
            })?;
        }
        heap::dirty_if_old(array);
    }
    Ok(array)
}

pub(crate) fn new_primitive_array<'t, T: Plain>(
    thread: &'t Thread,
    element: Storage,
    values: &[T],
) -> Result<Object<'t>> {
    let array = new_array_of(thread, Class::primitive(Some(element)), values.len())?;
    array.write(values);
    Ok(array)
}

/// An array whose element class is `component`.
pub(crate) fn new_object_array<'t>(
    thread: &'t Thread,
    component: Class,
    elements: &[Option<Object>],
) -> Result<Object<'t>> {
    let array = new_array_of(thread, component, elements.len())?;
    (0..).zip(elements).for_each(|(index, &element)| array.set_element(index, element));
    Ok(array)
}

fn new_array_of(thread: &Thread, component: Class, length: usize) -> Result<Object<'_>> {
    new_array(thread, component.array(thread)?, length.try_into().unwrap_or(i32::MAX))
}

/// A shallow copy, with a lock and an identity of its own.
pub(crate) fn duplicate<'t>(thread: &'t Thread, original: Object) -> Result<Object<'t>> {
    let class = original.class();
    let request = Request::like(original);
    let copy = allocate(thread, request)?;
    // SAFETY: the request has made the copy.
    unsafe { request.copy(original.address(), copy.address()) };
    copy.with_raw(heap::mark_constructed);
    heap::freeze();
    register(thread, copy, class)
}

#[inline]
fn register<'t>(thread: &'t Thread, object: Object<'t>, class: Class) -> Result<Object<'t>> {
    if class.shape().has_finalizer {
        REGISTER_FINALIZER.call(thread, &[object.into()])?;
        heap::dirty_if_old(object);
    }
    Ok(object)
}

#[inline]
fn allocate(thread: &Thread, request: Request) -> Result<Object<'_>> {
    thread.allocate(request).ok_or_else(|| throw_out_of_memory(thread, HEAP_IS_FULL))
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
    if CLASSES.instances.last_error.get().is_none() {
        let error = new_object(thread, OUT_OF_MEMORY_ERROR.initialize(thread)?)?;
        THROWABLE_MESSAGE.set(error, strings::new(thread, HEAP_IS_FULL)?);
        CLASSES.instances.last_error.get_or_init(|| Global::new(Some(error)));
    }
    Ok(())
}

#[cold]
fn throw_out_of_memory(thread: &Thread, message: &str) -> Thrown {
    let thrown = heap::with_error_reserve(|| {
        UPCALLS.note_out_of_memory(thread, message);
        thread.scope(|thread| match thread.with_stack_reserve(|| preallocate_error(thread)) {
            Ok(()) => Exception::OUT_OF_MEMORY.throw(thread, message),
            Err(thrown) => thrown,
        })
    });
    thrown.unwrap_or_else(|| {
        let error = CLASSES.instances.last_error.get().and_then(|error| error.get(thread));
        thread.throw(error.unwrap_or_else(|| give_up("the heap has no room for an error")))
    })
}
