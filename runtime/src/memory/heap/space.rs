//! Where the spaces lie, and the memory behind them.
//!
//! The old space comes first and has room for the whole heap, so promotion cannot fail and a full
//! collection only ever moves objects down. The nursery follows at a fixed address. Of each
//! space, only as much is mapped as the heap's greatest size can fill.

use std::io;
use std::ops::Range;

use super::cards::ObjectStarts;
use crate::ground::limits::MAX_HEAP;
use crate::memory;
use crate::memory::HEAP;
use crate::memory::prelude::*;

pub(super) const MAX_EDEN: u32 = 192 << 20;
pub(super) const MAX_SURVIVOR: u32 = 31 << 20;
const NURSERY: u32 = HEAP.start + MAX_HEAP;
const _: () = assert!(NURSERY + MAX_EDEN + 2 * MAX_SURVIVOR <= HEAP.end);

/// Fills what a collection has left under stress. Nothing is mapped at a word of these.
const POISON: u8 = 4;
/// Under stress, eden moves on through so many bytes, so that stale references find poison.
const STRESS_ROUND: u32 = 4 << 20;
/// Each space's first bytes have small pages, since a short program touches few.
const SMALL_PAGED: u32 = 2 << 20;
/// A multiple of every page size.
pub(super) const RELEASE_UNIT: u32 = 2 << 20;

#[inline]
pub(super) fn is_young(address: Address) -> bool {
    address.0 >= NURSERY
}

/// Memory that is handed out from the bottom up.
#[derive(Debug)]
pub(super) struct Space {
    bottom: u32,
    top: u32,
    /// From here or the top on, whichever is higher, the memory holds zeros.
    untouched: u32,
}

/// Memory that has been handed out.
pub(super) struct Block {
    pub(super) start: Address,
    pub(super) size: u32,
    /// How many of its first bytes may not be zero.
    stale: u32,
}

impl Block {
    pub(super) fn zero(&self) {
        self.start.fill(self.stale, 0);
    }
}

impl Space {
    fn new(bottom: u32, capacity: u32) -> io::Result<Self> {
        memory::reserve(bottom..bottom + capacity)?;
        advise(bottom + SMALL_PAGED..bottom + capacity, libc::MADV_HUGEPAGE);
        Ok(Self { bottom, top: bottom, untouched: bottom })
    }

    #[inline]
    pub(super) fn range(&self) -> Range<u32> {
        self.bottom..self.top
    }

    #[inline]
    pub(super) fn used(&self) -> u32 {
        self.top - self.bottom
    }

    /// The caller has seen to it that there is room.
    #[inline]
    pub(super) fn take(&mut self, size: u32) -> Block {
        let start = self.top;
        self.top += size;
        Block { start: Address(start), size, stale: self.untouched.saturating_sub(start).min(size) }
    }

    /// Keeps the first `size` bytes, which may be more than it had.
    pub(super) fn resize(&mut self, size: u32) {
        self.untouched = self.untouched.max(self.top);
        self.top = self.bottom + size;
    }

    /// Gives the system back the unused pages beyond the first `size` bytes.
    pub(super) fn release_beyond(&mut self, size: u32) {
        let kept = self.top.max(self.bottom + size).next_multiple_of(RELEASE_UNIT);
        if kept < self.untouched && advise(kept..self.untouched, libc::MADV_DONTNEED) {
            self.untouched = kept;
        }
    }

    fn poison(&self) {
        Address(self.bottom).fill(self.used(), POISON);
    }
}

/// Whether the system took the advice.
fn advise(range: Range<u32>, advice: i32) -> bool {
    // SAFETY: the range is a part of the heap that holds no object.
    unsafe { libc::madvise(Address(range.start).pointer(), range.len(), advice) == 0 }
}

pub(super) struct Spaces {
    pub(super) old: Space,
    pub(super) starts: ObjectStarts,
    pub(super) eden: Space,
    /// Holds what has lived through one collection.
    pub(super) survivors: Space,
    /// Is empty between collections.
    pub(super) next_survivors: Space,
}

impl Spaces {
    pub(super) fn new(max: u32) -> io::Result<Self> {
        let capacity = max.next_multiple_of(RELEASE_UNIT);
        let survivors = |bottom| Space::new(bottom, MAX_SURVIVOR.min(capacity));
        Ok(Self {
            old: Space::new(HEAP.start, capacity)?,
            starts: ObjectStarts::new(capacity)?,
            eden: Space::new(NURSERY, MAX_EDEN.min(capacity + STRESS_ROUND))?,
            survivors: survivors(NURSERY + MAX_EDEN)?,
            next_survivors: survivors(NURSERY + MAX_EDEN + MAX_SURVIVOR)?,
        })
    }

    /// Those that hold objects between collections, from the lowest up.
    pub(super) fn occupied(&self) -> [&Space; 3] {
        [&self.old, &self.eden, &self.survivors]
    }

    pub(super) fn used(&self) -> u32 {
        self.occupied().into_iter().map(Space::used).sum()
    }

    /// Room for one object in the old space.
    #[inline]
    pub(super) fn take_old(&mut self, size: u32) -> Block {
        let block = self.old.take(size);
        self.starts.record(block.start, size);
        block
    }

    /// Empties the two spaces that a collection has moved everything out of.
    pub(super) fn recycle_nursery(&mut self, is_stressed: bool) {
        if is_stressed {
            self.eden.poison();
            self.survivors.poison();
            let top = self.eden.top;
            self.eden.bottom = if top < NURSERY + STRESS_ROUND { top } else { NURSERY };
        }
        self.eden.resize(0);
        self.survivors.resize(0);
        std::mem::swap(&mut self.survivors, &mut self.next_survivors);
    }
}
