//! Lists the heap's objects, while the world is stopped.

use super::heap;
use super::space::{Space, objects_in};
use crate::memory::prelude::*;
use crate::memory::{Shape, World};

/// Every object, whether or not it is alive.
pub(crate) fn objects(world: &dyn World) -> impl Iterator<Item = RawRef<'_>> {
    let (proof, ranges) = (world.no_safepoint(), heap().spaces.occupied().map(Space::range));
    ranges.into_iter().flat_map(objects_in).filter_map(move |it| RawRef::at(it.compressed(), proof))
}

pub(crate) fn size_of(object: RawRef<'_>) -> u64 {
    Shape::of(object.address()).size_of(object.address())
}
