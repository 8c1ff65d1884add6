//! Slides the marked objects to the bottom of the old space, in order.
//!
//! An object's new address is a count of the marks below it, so one pass both updates references and
//! moves objects. Each worker takes a *region* at a time. It updates the objects that start there,
//! waits until the regions that they will land on have been emptied, and moves them.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::cards::ObjectStarts;
use super::gang::Gang;
use super::marks::{BLOCK, Marks, UNIT, place};
use super::table::Table;
use crate::memory::prelude::*;
use crate::memory::{HEAP, Shape};

/// A region is small enough to stay in the cache from its update until its move.
const REGION: u64 = 128 << 10;

/// An address for every so many bytes of the heap, or null.
pub(super) struct AddressTable<const STEP: u64>(Table<AtomicU32>);

/// For each block, where its first live byte goes.
pub(super) type Bases = AddressTable<BLOCK>;
/// For each region, the end of a live object that starts before it and reaches into it.
pub(super) type Overhangs = AddressTable<REGION>;

impl<const STEP: u64> AddressTable<STEP> {
    pub(super) fn new(size: u64) -> io::Result<Self> {
        Table::new(size / STEP).map(Self)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    fn index(address: u64) -> usize {
        ((address - HEAP.start) / STEP) as usize
    }

    #[inline]
    fn get(&self, index: usize) -> u64 {
        CompressedRef(self.0[index].load(Relaxed)).address().0
    }

    #[inline]
    fn set(&self, index: usize, address: u64) {
        self.0[index].store(WideAddress(address).compressed().0, Relaxed);
    }
}

impl AddressTable<REGION> {
    #[inline]
    pub(super) fn record(&self, WideAddress(start): WideAddress, size: u64) {
        for before in Self::index(start)..Self::index(start + size - 1) {
            self.set(before + 1, start + size);
        }
    }
}

/// Where each live object goes.
pub(super) struct Plan<'a> {
    marks: &'a Marks,
    bases: &'a Bases,
    /// All below is live, and stays where it is.
    dense_end: u64,
    /// Where the last will end.
    pub(super) end: u64,
}

/// What a worker keeps from one region to the next.
#[derive(Default)]
struct Mover {
    /// The region's live bytes that must move.
    runs: Vec<Range<u64>>,
    /// How many regions from the first on it knows to have been emptied.
    emptied: usize,
}

impl<'a> Plan<'a> {
    /// `ranges` hold all objects, and ascend from the bottom of the old space.
    pub(super) fn new(marks: &'a Marks, bases: &'a Bases, ranges: &[Range<u64>]) -> Self {
        let mut end = HEAP.start;
        for range in ranges.iter().filter(|range| !range.is_empty()) {
            for block in place(range.start).0..=place(range.end - 1).0 {
                bases.set(block, end);
                end += u64::from(marks.word(block).count_ones()) * UNIT;
            }
        }
        let full_blocks = (0..).take_while(|&block| marks.word(block) == u64::MAX).count();
        Self { marks, bases, dense_end: HEAP.start + full_blocks as u64 * BLOCK, end }
    }

    #[inline(always)]
    pub(super) fn destination(&self, object: WideAddress) -> WideAddress {
        let (block, bit) = place(object.0);
        let below = self.marks.word(block) & !(u64::MAX << bit);
        WideAddress(self.bases.get(block) + u64::from(below.count_ones()) * UNIT)
    }

    #[inline(always)]
    pub(super) fn update(&self, slot: WideAddress) {
        let object = slot.follow();
        if object.0 >= self.dense_end {
            slot.point_at(self.destination(object));
        }
    }

    pub(super) fn carry_out(
        &self,
        ranges: &[Range<u64>],
        overhangs: &Overhangs,
        starts: &ObjectStarts,
        gang: Gang,
    ) {
        let regions = Vec::from_iter(ranges.iter().cloned().flat_map(regions));
        let is_emptied = Vec::from_iter(regions.iter().map(|_| AtomicBool::new(false)));
        gang.each(regions.len(), |mover: &mut Mover, index| {
            let Range { start, end } = regions[index];
            let own = start.max(overhangs.get(Overhangs::index(start)))..end;
            let landing_end = self.update_objects(own, starts, &mut mover.runs);
            while mover.emptied < index && regions[mover.emptied].start < landing_end {
                match is_emptied[mover.emptied].load(Acquire) {
                    true => mover.emptied += 1,
                    false => std::thread::yield_now(),
                }
            }
            for Range { start, end } in mover.runs.drain(..) {
                let source = WideAddress(start);
                // SAFETY: all that lay there has gone.
                unsafe { self.destination(source).copy_from(source, end - start) };
            }
            is_emptied[index].store(true, Release);
        });
    }

    /// Updates those that start in a range, and lists the ones that move. Returns where the last of
    /// these will end, or zero.
    fn update_objects(
        &self,
        mut rest: Range<u64>,
        starts: &ObjectStarts,
        runs: &mut Vec<Range<u64>>,
    ) -> u64 {
        let (mut next, mut landing_end) = (None, 0);
        while let Some(object) = self.marks.first_in(rest.clone()) {
            let shape = Shape::of(object);
            let (size, destination) =
                (shape.size_of(object), next.unwrap_or_else(|| self.destination(object)));
            shape.each_slot(object, |slot| self.update(slot));
            (rest.start, next) = (object.0 + size, Some(destination.advance(size)));
            if destination != object {
                starts.record(destination, size);
                landing_end = destination.0 + size;
                match runs.last_mut() {
                    Some(run) if run.end == object.0 => run.end = rest.start,
                    _ => runs.push(object.0..rest.start),
                }
            }
        }
        landing_end
    }
}

fn regions(mut rest: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let region = rest.start..rest.end.min((rest.start + 1).next_multiple_of(REGION));
        rest.start = region.end;
        (!region.is_empty()).then_some(region)
    })
}
