//! The young collection, which copies the nursery's live objects depth first.

use std::ops::Range;

use super::cards;
use super::references::{self, Discovery, Tracer};
use super::roots::Roots;
use super::space::{Spaces, is_young};
use crate::prelude::*;

/// Added to the address of the copy, this takes the place of a copied object's class. No class
/// record is at an odd address.
const FORWARDED: u32 = 1;
/// Objects up to this size are copied faster by a loop than by a call.
const SMALL: u32 = 64;

struct Copier<'a> {
    spaces: &'a mut Spaces,
    /// Where the survivors of this collection may lie. Those that do not fit are promoted.
    destination: Range<u32>,
    /// Copies whose references are still those of the originals.
    unscanned: Vec<Address>,
    discovery: Discovery,
}

pub(super) fn collect(spaces: &mut Spaces, roots: &Roots<'_>, survivor_size: u32) {
    let old = spaces.old.range();
    let start = spaces.next_survivors.range().start;
    let mut copier = Copier {
        spaces,
        destination: start..start + survivor_size,
        unscanned: Vec::new(),
        discovery: Discovery::new(i64::MIN),
    };
    // Cards come first: they are cleaned as they are read, and tracing may dirty them again.
    copier.keep_from_cards(old);
    roots.each_dirty_slot(|slot| copier.keep(slot));
    roots.update_threads(|root| if copier.must_move(root) { copier.evacuate(root) } else { root });
    references::finish(&mut copier, roots);
}

impl Copier<'_> {
    /// An old reference object holds its referent strongly here, until a full collection.
    fn keep_from_cards(&mut self, mut rest: Range<u32>) {
        while let Some(run) = cards::take_dirty(rest.clone()) {
            let mut object = self.spaces.starts.covering(run.start);
            while object.0 < run.end {
                let shape = object.class().shape();
                shape.each_slot_near(object, run.clone(), |slot| self.keep(slot));
                object = object.plus(shape.size_of(object));
            }
            rest.start = run.end;
        }
    }

    #[inline(always)]
    fn must_move(&self, object: Address) -> bool {
        is_young(object) && !self.destination.contains(&object.0)
    }

    /// The address of the object's one copy.
    #[inline(always)]
    fn evacuate(&mut self, object: Address) -> Address {
        let header: u32 = object.get(0);
        if header & FORWARDED != 0 {
            return Address(header - FORWARDED);
        }
        let shape = object.class().shape();
        let size = shape.size_of(object);
        let room = self.destination.end - self.spaces.next_survivors.range().end;
        let copy = if object.0 < self.spaces.eden.range().end && size <= room {
            self.spaces.next_survivors.take(size).start
        } else {
            self.spaces.take_old(size).start
        };
        if size <= SMALL {
            for offset in (0..size).step_by(size_of::<u64>()) {
                copy.set(offset, object.get::<u64>(offset));
            }
        } else {
            copy.copy_from(object, size);
        }
        object.set(0, copy.0 + FORWARDED);
        if shape.has_references() {
            self.unscanned.push(copy);
        }
        copy
    }
}

impl Tracer for Copier<'_> {
    fn is_live(&self, object: Address) -> bool {
        !self.must_move(object) || object.get::<u32>(0) & FORWARDED != 0
    }

    #[inline(always)]
    fn keep(&mut self, slot: Address) {
        let mut object: Address = slot.get(0);
        if self.must_move(object) {
            object = self.evacuate(object);
            slot.set(0, object);
        }
        if is_young(object) && !is_young(slot) {
            slot.mark_card();
        }
    }

    fn drain(&mut self) {
        while let Some(object) = self.unscanned.pop() {
            references::scan(self, object);
        }
    }

    fn discovery(&mut self) -> &mut Discovery {
        &mut self.discovery
    }
}
