//! Allocation and the collector. Every allocation is a safepoint.

use crate::memory::Plain;
use crate::prelude::*;

/// Reserves the heap and the card table, by the sizes in the configuration.
pub(crate) fn start() -> std::io::Result<()> {
    unimplemented!()
}

/// A zeroed instance, whether or not its class is initialised or abstract. It is registered if it
/// has a finalizer.
pub(crate) fn new_object(thread: &Thread, class: Class) -> Result<Object> {
    unimplemented!()
}

/// An array of this array class. A negative length throws.
pub(crate) fn new_array(thread: &Thread, class: Class, length: i32) -> Result<Object> {
    unimplemented!()
}

/// Nested arrays of this array class, outermost length first.
pub(crate) fn new_multi_array(thread: &Thread, class: Class, lengths: &[i32]) -> Result<Object> {
    unimplemented!()
}

pub(crate) fn new_primitive_array<T: Plain>(
    thread: &Thread,
    element: Storage,
    values: &[T],
) -> Result<Object> {
    unimplemented!()
}

/// An array whose element class is `component`.
pub(crate) fn new_object_array(
    thread: &Thread,
    component: Class,
    elements: &[Option<Object>],
) -> Result<Object> {
    unimplemented!()
}

/// Makes so many words outside the heap roots for ever. They must be stored to with the write
/// barrier, so that a young collection can pass over clean cards. This is no safepoint.
pub(crate) fn add_roots(first: Address, count: u32) {
    unimplemented!()
}

/// Hands back the allocation buffer of a thread that is ending.
pub(crate) fn retire_thread(thread: &Thread) {
    unimplemented!()
}

/// What the collector needs to know of a class's instances.
#[derive(Debug)]
pub(crate) struct Shape;

impl Shape {
    /// That of a class that is being defined. It needs no thread.
    pub(crate) fn of_instances(linked: &oatmill_classpath::link::LinkedClass) -> Self {
        unimplemented!()
    }

    pub(crate) fn of_arrays(element: Storage) -> Self {
        unimplemented!()
    }
}
