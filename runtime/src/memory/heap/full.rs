//! The full collection, which marks all live objects and slides them down in order.
//!
//! A bitmap has a bit for every eight live bytes. An object's new address is then a count of the
//! bits below it, so one pass both moves the objects and updates their references.

use std::io;
use std::ops::Range;

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::references::{Discovery, Tracer};
use super::roots::Roots;
use super::space::{Space, Spaces};
use super::table::Table;
use super::unloading::Groups;
use super::young::prefetch;
use super::{cards, interned, references};
use crate::memory::prelude::*;
use crate::memory::{HEAP, Shape};

/// The bytes that one word of the bitmap stands for.
const BLOCK: u32 = u64::BITS * OBJECT_ALIGNMENT;
const BLOCKS: usize = ((HEAP.end - HEAP.start) / BLOCK) as usize;

/// What a collection works in. It is mapped once, since there may be no address space left when the
/// heap is full, and is empty between collections.
pub(super) struct Scratch {
    pub(super) marks: Marks,
    bases: Table<u32>,
}

impl Scratch {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self { marks: Marks(Table::new(BLOCKS)?), bases: Table::new(BLOCKS)? })
    }
}

/// Soft references that were last used before `soft_limit` may be cleared. The groups that have
/// died are left without objects and roots.
pub(super) fn collect(
    spaces: &mut Spaces,
    roots: &mut Roots<'_>,
    scratch: &mut Scratch,
    soft_limit: i64,
) -> Groups {
    let Scratch { marks, bases } = scratch;
    let discovery = Discovery::new(soft_limit);
    let groups = Groups::new(roots.world);
    let mut marker = Marker { marks, unscanned: Vec::new(), discovery, roots, groups };
    roots.each_live_slot(|slot| marker.keep(slot));
    roots.update_threads(|root| {
        marker.mark(root);
        root
    });
    references::finish(&mut marker, roots);
    let groups = marker.groups;
    groups.dying().for_each(|group| roots.remove_group(group));

    let ranges = spaces.occupied().map(Space::range);
    let plan = Plan::new(marks, bases, &ranges);
    roots.each_strong_slot(|slot| plan.update(slot));
    roots.weak_slots().for_each(|slot| plan.update(slot));
    roots.update_threads(|root| plan.destination(root));
    interned::update_all(|string| marks.contains(string).then(|| plan.destination(string)));

    cards::clean_cards(spaces.old.range());
    spaces.old.resize(0);
    for mut rest in ranges {
        while let Some(object) = plan.marks.first_in(rest.clone()) {
            let shape = Shape::of(object);
            let size = shape.size_of(object);
            shape.each_slot(object, |slot| plan.update(slot));
            let destination = spaces.take_old(size).start;
            if destination != object {
                // SAFETY: the room was taken for this object.
                unsafe { destination.copy_from(object, size) };
            }
            rest.start = object.0 + size;
        }
    }
    marks.clear();
    bases.clear();
    groups
}

/// A bit for each unit of alignment in the heap.
pub(super) struct Marks(Table<u64>);

/// The word and the bit for an address.
#[inline]
fn place(address: u32) -> (usize, u32) {
    let offset = address - HEAP.start;
    ((offset / BLOCK) as usize, offset % BLOCK / OBJECT_ALIGNMENT)
}

impl Marks {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn contains(&self, address: Address) -> bool {
        let (word, bit) = place(address.0);
        self.0[word] >> bit & 1 != 0
    }

    #[inline]
    pub(super) fn insert(&mut self, start: Address, size: u32) {
        let ((first, first_bit), (last, last_bit)) = (place(start.0), place(start.0 + size - 1));
        let (head, tail) = (u64::MAX << first_bit, u64::MAX >> (u64::BITS - 1 - last_bit));
        if first == last {
            self.0[first] |= head & tail;
        } else {
            self.0[first] |= head;
            self.0[first + 1..last].fill(u64::MAX);
            self.0[last] |= tail;
        }
    }

    #[inline]
    fn first_in(&self, mut range: Range<u32>) -> Option<Address> {
        while !range.is_empty() {
            let (word, bit) = place(range.start);
            match self.0[word] >> bit {
                0 => range.start += (u64::BITS - bit) * OBJECT_ALIGNMENT,
                bits => {
                    return Some(Address(range.start + bits.trailing_zeros() * OBJECT_ALIGNMENT));
                }
            }
        }
        None
    }
}

struct Marker<'a> {
    marks: &'a mut Marks,
    /// Objects of which only the start is marked, so that none has yet had to be read.
    unscanned: Vec<Address>,
    discovery: Discovery,
    roots: &'a Roots<'a>,
    groups: Groups,
}

impl Marker<'_> {
    #[inline(always)]
    fn mark(&mut self, object: Address) {
        if !self.is_live(object) {
            prefetch(object);
            self.marks.insert(object, OBJECT_ALIGNMENT);
            self.unscanned.push(object);
        }
    }
}

impl Tracer for Marker<'_> {
    #[inline(always)]
    fn is_live(&self, object: Address) -> bool {
        object.is_null() || self.marks.contains(object)
    }

    #[inline(always)]
    fn keep(&mut self, slot: Address) {
        self.mark(slot.get(0));
    }

    fn drain(&mut self) {
        loop {
            while let Some(object) = self.unscanned.pop() {
                let shape = Shape::of(object);
                self.marks.insert(object, shape.size_of(object));
                self.groups.note_object(object, shape);
                references::scan(self, object);
            }
            let Some(group) = self.groups.next_unscanned() else { return };
            self.roots.each_slot_of(group, |slot| self.keep(slot));
        }
    }

    fn discovery(&mut self) -> &mut Discovery {
        &mut self.discovery
    }
}

/// Where each live object goes.
struct Plan<'a> {
    marks: &'a Marks,
    /// For each block, where its first live byte goes.
    bases: &'a [u32],
    /// All below is live, and stays where it is.
    dense_end: u32,
}

impl<'a> Plan<'a> {
    fn new(marks: &'a Marks, bases: &'a mut [u32], ranges: &[Range<u32>]) -> Self {
        let mut next = HEAP.start;
        for range in ranges.iter().filter(|range| !range.is_empty()) {
            let blocks = place(range.start).0..=place(range.end - 1).0;
            for (base, bits) in bases[blocks.clone()].iter_mut().zip(&marks.0[blocks]) {
                *base = next;
                next += bits.count_ones() * OBJECT_ALIGNMENT;
            }
        }
        let full_blocks = marks.0.iter().take_while(|&&bits| bits == u64::MAX).count();
        Self { marks, bases, dense_end: HEAP.start + full_blocks as u32 * BLOCK }
    }

    #[inline(always)]
    fn destination(&self, object: Address) -> Address {
        let (word, bit) = place(object.0);
        let below = self.marks.0[word] & !(u64::MAX << bit);
        Address(self.bases[word] + below.count_ones() * OBJECT_ALIGNMENT)
    }

    #[inline(always)]
    fn update(&self, slot: Address) {
        let object: Address = slot.get(0);
        if object.0 >= self.dense_end {
            slot.set(0, self.destination(object));
        }
    }
}
