//! Lists the heap's objects, while the world is stopped.

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::heap;
use super::space::Space;
use crate::memory::prelude::*;
use crate::memory::{Shape, World};

/// Every object, whether or not it is alive.
pub(crate) fn objects(world: &dyn World) -> impl Iterator<Item = RawRef<'_>> {
    let proof = world.no_safepoint();
    let ranges = heap().spaces.occupied().map(Space::range);
    ranges.into_iter().flat_map(move |mut rest| {
        std::iter::from_fn(move || {
            // What a thread has left of its buffer is zeros.
            let mut places = rest.clone().step_by(OBJECT_ALIGNMENT as usize).map(Address);
            let object = places.find(|place| place.get::<u32>(0) != 0)?;
            RawRef::at(object, proof).inspect(|&it| rest.start = object.0 + size_of(it))
        })
    })
}

pub(crate) fn size_of(object: RawRef<'_>) -> u32 {
    Shape::of(object.address()).size_of(object.address())
}
