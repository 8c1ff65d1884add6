//! The heap verifier. It checks that:
//!
//! - every object outside eden, and every reachable one, has a class and fits its space;
//! - every reference is null or the start of an object;
//! - every word outside the nursery that refers into it is on a dirty card;
//! - every card of the old space knows the object that covers it.

use std::fmt::Arguments;
use std::ops::Range;

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::cards::CARD;
use super::marks::{Marks, UNIT};
use super::roots::Roots;
use super::space::{Spaces, is_young};
use super::{cards, interned};
use crate::memory;
use crate::memory::Shape;
use crate::memory::prelude::*;

struct Verifier<'a> {
    spaces: &'a Spaces,
    moment: &'a str,
    /// The start of each object found so far.
    starts: &'a mut Marks,
    unscanned: Vec<WideAddress>,
}

/// Where a reference was found.
#[derive(Clone, Copy)]
enum Holder {
    Thread,
    Interned,
    Root(WideAddress),
    Object { object: WideAddress, slot: WideAddress },
}

/// Panics if the heap is damaged. The world is stopped, and `starts` is empty before and after.
pub(super) fn verify(spaces: &Spaces, roots: &Roots<'_>, starts: &mut Marks, moment: &str) {
    let mut verifier = Verifier { spaces, moment, starts, unscanned: Vec::new() };
    for space in [&spaces.old, &spaces.survivors] {
        let mut rest = space.range();
        while !rest.is_empty() {
            let object = WideAddress(rest.start);
            if object.get::<u64>(0) == 0 {
                rest.start += UNIT;
                continue;
            }
            let Some(size) = verifier.admit(object, rest.end) else {
                verifier.fail(format_args!("the object at {:#x} has a bad header", object.0));
            };
            verifier.check_starts(object.0..object.0 + size);
            rest.start += size;
        }
    }
    roots.update_threads(|root| {
        verifier.check_reference(root, Holder::Thread);
        root
    });
    roots.each_strong_slot(|slot| {
        verifier.check_slot(slot, Holder::Root(slot), !roots.is_global(slot));
    });
    roots.weak_slots().for_each(|slot| verifier.check_slot(slot, Holder::Root(slot), false));
    for (_, string) in interned::entries() {
        verifier.check_reference(string.address(), Holder::Interned);
    }
    while let Some(object) = verifier.unscanned.pop() {
        Shape::of(object).each_slot(object, |slot| {
            verifier.check_slot(slot, Holder::Object { object, slot }, !is_young(slot));
        });
    }
    starts.clear();
}

impl Verifier<'_> {
    /// Notes an object, and returns its size, if it has a class and ends by `end`.
    fn admit(&mut self, object: WideAddress, end: u64) -> Option<u64> {
        let record = object.class_record();
        let is_class = (memory::RECORDS.start..memory::records_end()).contains(&record.0)
            && record.0.is_multiple_of(OBJECT_ALIGNMENT)
            && Shape::of(object).record == record;
        let size = is_class.then(|| Shape::of(object).size_of(object))?;
        self.starts.insert(object, UNIT, false);
        self.unscanned.push(object);
        (size <= end - object.0).then_some(size)
    }

    fn check_starts(&self, object: Range<u64>) {
        let start = WideAddress(object.start);
        let mut cards = (start.0.next_multiple_of(CARD)..object.end).step_by(CARD as usize);
        if !is_young(start) && cards.any(|card| self.spaces.starts.covering(card) != start) {
            self.fail(format_args!("a card does not know the object at {:#x}", start.0));
        }
    }

    fn check_slot(&mut self, slot: WideAddress, holder: Holder, needs_card: bool) {
        let target = slot.follow();
        self.check_reference(target, holder);
        if needs_card && is_young(target) && !cards::is_dirty(slot) {
            self.fail(format_args!("{} was stored to without the barrier", holder.describe()));
        }
    }

    /// Eden's objects are known only from the references to them, since most are dead.
    fn check_reference(&mut self, target: WideAddress, holder: Holder) {
        let eden = self.spaces.eden.range();
        let is_object = (memory::HEAP.start..self.spaces.nursery.end).contains(&target.0)
            && (self.starts.contains(target)
                || eden.contains(&target.0) && self.admit(target, eden.end).is_some());
        if !is_object && !target.is_null() {
            self.fail(format_args!(
                "{} holds {:#x}, which is no object",
                holder.describe(),
                target.0
            ));
        }
    }

    fn fail(&self, fault: Arguments<'_>) -> ! {
        panic!("the heap is damaged {}: {fault}", self.moment)
    }
}

impl Holder {
    fn describe(self) -> String {
        match self {
            Self::Thread => "a thread".to_owned(),
            Self::Interned => "the set of interned strings".to_owned(),
            Self::Root(slot) => format!("the root at {:#x}", slot.0),
            Self::Object { object, slot } => {
                format!(
                    "offset {} of a {}",
                    slot.0 - object.0,
                    memory::UPCALLS.class_name(RecordAddress(object.class_record()))
                )
            }
        }
    }
}
