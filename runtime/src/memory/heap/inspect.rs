//! Lists the heap's objects, while the world is stopped.

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::heap;
use super::space::Space;
use crate::memory::Shape;
use crate::memory::prelude::*;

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
    Shape::of(object).size_of(object)
}
