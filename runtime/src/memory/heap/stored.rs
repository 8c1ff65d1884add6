//! The heap in a boot image. It is the bottom of the old space, and is collected like the rest.

use std::io;

use super::cards::CARD_SIZE;
use super::space::RELEASE_UNIT;
use super::{Cause, heap, interned, references, roots};
use crate::memory::prelude::*;
use crate::memory::{Reader, World, Writer};

/// Leaves only live objects, all in the old space. The program is not told of this collection.
pub(crate) fn compact(world: &mut dyn World) {
    let observer = std::mem::replace(&mut heap().observer, |_| {});
    super::collect(world, Cause::Request);
    heap().observer = observer;
}

/// The world is stopped, and nothing has been allocated since [`compact`].
pub(crate) fn store(out: &mut Writer) -> Option<()> {
    let spaces = &heap().spaces;
    // Pages of a file would not turn to zeros if the heap shrank and gave them back.
    if spaces.used() > RELEASE_UNIT {
        return None;
    }
    let old = spaces.old.range();
    out.memory(old.start as u32..old.end as u32);
    let cards = spaces.old.range().step_by(CARD_SIZE as usize);
    let mut starts: Vec<_> = cards.map(|card| spaces.starts.covering(card).compressed()).collect();
    starts.dedup();
    out.put(&starts);
    roots::store(out);
    references::store(out);
    interned::store(out);
    Some(())
}

pub(crate) fn restore(input: &mut Reader) -> io::Result<()> {
    let spaces = &mut heap().spaces;
    let old = input.memory()?;
    spaces.old.set_top(old.end.into());
    // Only the objects that cover the start of a card are listed, and each stands for those after it.
    let starts: Vec<_> =
        input.list().map(CompressedRef::address).chain([Address(old.end).wide()]).collect();
    for &[start, next] in starts.array_windows() {
        spaces.starts.record(start, next.0 - start.0);
    }
    roots::restore(input);
    references::restore(input);
    interned::restore(input);
    Ok(())
}
