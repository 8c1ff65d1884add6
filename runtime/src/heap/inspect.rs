//! Lists the heap's objects and roots, while the world is stopped.

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::roots::Roots;
use super::space::Space;
use super::{Cause, Collection, heap};
use crate::prelude::*;

/// Leaves only the objects that are alive.
pub(crate) fn drop_garbage(threads: &[&Thread]) {
    heap().collect(threads, Collection::Full, Cause::Inspection);
}

/// Every object, whether or not it is alive.
pub(crate) fn objects() -> impl Iterator<Item = Address> {
    let ranges = heap().spaces.occupied().map(Space::range);
    ranges.into_iter().flat_map(|mut rest| {
        std::iter::from_fn(move || {
            // What a thread has left of its buffer is zeros.
            let mut places = rest.clone().step_by(OBJECT_ALIGNMENT as usize).map(Address);
            let object = places.find(|place| place.get::<u32>(0) != 0)?;
            rest.start = object.0 + size_of(object);
            Some(object)
        })
    })
}

pub(crate) fn size_of(object: Address) -> u32 {
    object.class().shape().size_of(object)
}

/// The address of each word that keeps an object alive, but for those of threads.
pub(crate) fn root_slots() -> Vec<Address> {
    let mut slots = Vec::new();
    Roots::of(&[]).each_strong_slot(|slot| slots.push(slot));
    slots
}
