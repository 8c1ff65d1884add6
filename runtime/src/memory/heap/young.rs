//! The young collection, which copies the nursery's live objects depth first.

use std::ops::Range;

use super::references::{Discovery, Tracer};
use super::roots::Roots;
use super::space::{Spaces, is_young};
use super::{cards, interned, references};
use crate::memory::Shape;
use crate::memory::prelude::*;

/// Added to the address of the copy, this takes the place of a copied object's class. No class
/// record is at an odd address.
const FORWARDED: u32 = 1;
/// Objects up to this size are copied faster by a loop than by a call.
const SMALL: u32 = 64;

/// How many slots before its turn an object is fetched again, as the first fetch may be long past.
const LOOKAHEAD: usize = 8;

struct Copier<'a> {
    spaces: &'a mut Spaces,
    /// Where the survivors of this collection may lie. Those that do not fit are promoted.
    destination: Range<u32>,
    /// Slots whose objects are yet to be moved, and are meanwhile being fetched into the cache.
    slots: Vec<Address>,
    /// Copies of `java.lang.ref.Reference`s that are yet to be scanned.
    references: Vec<Address>,
    discovery: Discovery,
}

pub(super) fn collect(spaces: &mut Spaces, roots: &Roots<'_>, survivor_size: u32) {
    let old = spaces.old.range();
    let start = spaces.next_survivors.range().start;
    let mut copier = Copier {
        spaces,
        destination: start..start + survivor_size,
        slots: Vec::new(),
        references: Vec::new(),
        discovery: Discovery::new(i64::MIN),
    };
    // Cards come first: they are cleaned as they are read, and tracing may dirty them again.
    copier.keep_from_cards(old);
    roots.each_dirty_slot(|slot| copier.keep(slot));
    roots.update_threads(|root| if copier.must_move(root) { copier.evacuate(root) } else { root });
    references::finish(&mut copier, roots);
    interned::update_young(|string| {
        copier.is_live(string).then(|| Address(string.get::<u32>(0) - FORWARDED))
    });
}

/// Starts to fetch an object's header, which a collection mostly finds in no cache.
#[inline(always)]
pub(super) fn prefetch(object: Address) {
    // SAFETY: it is only a hint.
    unsafe {
        std::arch::asm!(
            cfg_select! {
                target_arch = "aarch64" => "prfm pldl1keep, [{}]",
                target_arch = "x86_64" => "prefetcht0 [{}]",
            },
            in(reg) u64::from(object.0),
            options(readonly, nostack, preserves_flags),
        );
    }
}

impl Copier<'_> {
    /// An old reference object holds its referent strongly here, until a full collection.
    fn keep_from_cards(&mut self, mut rest: Range<u32>) {
        while let Some(run) = cards::take_dirty(rest.clone()) {
            let mut object = self.spaces.starts.covering(run.start);
            while object.0 < run.end {
                let shape = Shape::of(object);
                shape.each_slot_near(object, run.clone(), |slot| self.put_off(slot));
                object = object.plus(shape.size_of(object));
            }
            rest.start = run.end;
        }
    }

    #[inline(always)]
    fn must_move(&self, object: Address) -> bool {
        is_young(object) && !self.destination.contains(&object.0)
    }

    /// Has the slot kept later, if it leads into the nursery.
    #[inline(always)]
    fn put_off(&mut self, slot: Address) {
        let object = slot.get(0);
        if is_young(object) {
            prefetch(object);
            self.slots.push(slot);
        }
    }

    /// The address of the object's one copy.
    #[inline(always)]
    fn evacuate(&mut self, object: Address) -> Address {
        let header: u32 = object.get(0);
        if header & FORWARDED != 0 {
            return Address(header - FORWARDED);
        }
        let shape = Shape::of(object);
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
            // SAFETY: the room was taken for this object.
            unsafe { copy.copy_from(object, size) };
        }
        object.set(0, copy.0 + FORWARDED);
        if shape.referent.is_some() {
            self.references.push(copy);
        } else {
            shape.each_strong_slot(copy, |slot| self.put_off(slot));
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
        loop {
            while let Some(slot) = self.slots.pop() {
                if let Some(later) = self.slots.len().checked_sub(LOOKAHEAD) {
                    prefetch(self.slots[later].get(0));
                }
                self.keep(slot);
            }
            let Some(reference) = self.references.pop() else { return };
            references::scan(self, reference);
        }
    }

    fn discovery(&mut self) -> &mut Discovery {
        &mut self.discovery
    }
}
