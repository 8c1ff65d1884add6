//! Where the spaces lie, and the memory behind them.
//!
//! The old space comes first and has room for the whole heap, so promotion cannot fail and a full
//! collection only ever moves objects down. The nursery follows it. Between the objects of a space
//! there may be *gaps* of zeros, where a thread has left a part of its buffer unused.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::cards::ObjectStarts;
use crate::ground::{limits, state};
use crate::memory;
use crate::memory::prelude::*;
use crate::memory::{HEAP, MEMORY, Shape};

/// The most that the heap can hold. The nursery needs the rest of its range.
pub(super) const CAPACITY: u64 = 30 << 30;
/// A survivor space is one part in so many of eden.
pub(super) const SURVIVOR_SHARE: u64 = 4;
const MAX_EDEN: u32 = 1 << 30;
/// Eden takes one part in so many of a limited address space.
const LIMITED_SHARE: u64 = 24;
/// The gaps that young collections leave between two full ones may take the old space beyond the
/// heap's size by this much, and by one part in so many of eden.
const SLACK: (u64, u64) = (4 << 20, 16);

/// Fills what a collection has left under stress. Nothing is mapped at a word of these.
const POISON: u8 = 5;
/// Under stress, eden moves on through so many bytes, so that stale references find poison.
const STRESS_ROUND: u64 = 4 << 20;
/// Each space's first bytes have small pages, since a short program touches few.
const SMALL_PAGED: u64 = 2 << 20;
/// A multiple of every page size.
pub(super) const RELEASE_UNIT: u64 = 2 << 20;

state! {
    /// Where the nursery starts.
    nursery: AtomicU64 = AtomicU64::new(0),
}

#[inline]
pub(super) fn is_young(address: WideAddress) -> bool {
    address.0 >= MEMORY.heap.space.nursery.load(Relaxed)
}

/// The objects that start in a range, which itself starts at an object or in a gap.
#[inline]
pub(super) fn objects_in(mut rest: Range<u64>) -> impl Iterator<Item = WideAddress> {
    std::iter::from_fn(move || {
        let mut places = rest.clone().step_by(OBJECT_ALIGNMENT as usize).map(WideAddress);
        let object = places.find(|place| !place.class_record().is_null())?;
        rest.start = object.0 + Shape::of(object).size_of(object);
        Some(object)
    })
}

/// Memory that is handed out from the bottom up.
#[derive(Debug)]
pub(super) struct Space {
    bottom: u64,
    top: u64,
    /// From here or the top on, whichever is higher, the memory holds zeros.
    untouched: u64,
}

/// Memory that has been handed out.
pub(super) struct Block {
    pub(super) start: WideAddress,
    pub(super) size: u64,
    /// How many of its first bytes may not be zero.
    stale: u64,
}

impl Block {
    pub(super) fn zero(&self) {
        self.start.fill(self.stale, 0);
    }
}

impl Space {
    fn new(bottom: u64, capacity: u64) -> io::Result<Self> {
        memory::reserve(bottom..bottom + capacity)?;
        advise(bottom + SMALL_PAGED..bottom + capacity, libc::MADV_HUGEPAGE);
        Ok(Self { bottom, top: bottom, untouched: bottom })
    }

    #[inline]
    pub(super) fn range(&self) -> Range<u64> {
        self.bottom..self.top
    }

    #[inline]
    pub(super) fn used(&self) -> u64 {
        self.top - self.bottom
    }

    /// The caller has seen to it that there is room.
    #[inline]
    pub(super) fn take(&mut self, size: u64) -> Block {
        let start = self.top;
        self.top += size;
        let stale = self.untouched.saturating_sub(start).min(size);
        Block { start: WideAddress(start), size, stale }
    }

    /// Has it end at this address, which may be above its top.
    pub(super) fn set_top(&mut self, top: u64) {
        self.untouched = self.untouched.max(self.top);
        self.top = top;
    }

    /// Gives the system back the unused pages beyond the first `size` bytes.
    pub(super) fn release_beyond(&mut self, size: u64) {
        let kept = self.top.max(self.bottom + size).next_multiple_of(RELEASE_UNIT);
        if kept < self.untouched && advise(kept..self.untouched, libc::MADV_DONTNEED) {
            self.untouched = kept;
        }
    }

    fn poison(&self) {
        WideAddress(self.bottom).fill(self.used(), POISON);
    }
}

/// Whether the system took the advice.
fn advise(range: Range<u64>, advice: i32) -> bool {
    let size = range.end.saturating_sub(range.start) as usize;
    // SAFETY: the range is a part of the heap that holds no object.
    unsafe { libc::madvise(WideAddress(range.start).pointer(), size, advice) == 0 }
}

pub(super) struct Spaces {
    pub(super) old: Space,
    pub(super) starts: ObjectStarts,
    pub(super) eden: Space,
    /// Holds what has lived through one collection.
    pub(super) survivors: Space,
    /// Is empty between collections.
    pub(super) next_survivors: Space,
    /// Where all of those three lie.
    pub(super) nursery: Range<u64>,
}

/// The most that eden may grow to, in a heap of this size.
pub(super) fn max_eden(max: u64) -> u64 {
    let most = limits::share(MAX_EDEN, LIMITED_SHARE).into();
    (max / 4).min(most).min((HEAP.end - HEAP.start - max) * 3 / 5)
}

impl Spaces {
    pub(super) fn new(max: u64) -> io::Result<Self> {
        let eden = max_eden(max);
        let [old, eden, survivors] =
            [max + SLACK.0 + eden / SLACK.1, eden + STRESS_ROUND, eden / SURVIVOR_SHARE]
                .map(|size| size.next_multiple_of(RELEASE_UNIT));
        let nursery = HEAP.start + old..HEAP.start + old + eden + 2 * survivors;
        assert!(nursery.end < HEAP.end);
        MEMORY.heap.space.nursery.store(nursery.start, Relaxed);
        Ok(Self {
            old: Space::new(HEAP.start, old)?,
            starts: ObjectStarts::new(old)?,
            eden: Space::new(nursery.start, eden)?,
            survivors: Space::new(nursery.start + eden, survivors)?,
            next_survivors: Space::new(nursery.end - survivors, survivors)?,
            nursery,
        })
    }

    /// Those that hold objects between collections, from the lowest up.
    pub(super) fn occupied(&self) -> [&Space; 3] {
        [&self.old, &self.eden, &self.survivors]
    }

    pub(super) fn used(&self) -> u64 {
        self.occupied().into_iter().map(Space::used).sum()
    }

    /// Room for one object in the old space.
    pub(super) fn take_old(&mut self, size: u64) -> Block {
        let block = self.old.take(size);
        self.starts.record(block.start, size);
        block
    }

    /// Empties the two spaces that a collection has moved everything out of.
    pub(super) fn recycle_nursery(&mut self, is_stressed: bool) {
        if is_stressed {
            self.eden.poison();
            self.survivors.poison();
            let (top, first) = (self.eden.top, self.nursery.start);
            self.eden.bottom = if top < first + STRESS_ROUND { top } else { first };
        }
        self.eden.set_top(self.eden.bottom);
        self.survivors.set_top(self.survivors.bottom);
        std::mem::swap(&mut self.survivors, &mut self.next_survivors);
    }
}
