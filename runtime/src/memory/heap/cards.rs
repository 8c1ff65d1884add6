//! The card table, and the way from a card of the old space to its objects.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use oatmill_model::layout::{CARD_DIRTY, CARD_SHIFT, CARD_TABLE};

use super::table::Table;
use crate::memory::prelude::*;
use crate::memory::{self, HEAP};

pub(in crate::memory) const CARD_SIZE: u32 = 1 << CARD_SHIFT;
/// The same, as a distance in the heap.
pub(super) const CARD: u64 = 1 << CARD_SHIFT;
const CARD_CLEAN: u8 = 0;

/// Maps the cards of all that lies below an address.
pub(super) fn reserve(end: u64) -> io::Result<()> {
    memory::reserve(CARD_TABLE..WideAddress(end).card().0)
}

/// The write barrier for so many bytes of references.
#[inline]
pub(crate) fn mark_cards(start: WideAddress, size: u64) {
    set_cards(start.0..start.0 + size, CARD_DIRTY);
}

pub(super) fn clean_cards(range: Range<u64>) {
    set_cards(range, CARD_CLEAN);
}

#[inline]
fn set_cards(range: Range<u64>, state: u8) {
    if !range.is_empty() {
        let (first, last) = (WideAddress(range.start).card(), WideAddress(range.end - 1).card());
        first.fill(last.0 - first.0 + 1, state);
    }
}

#[inline]
pub(super) fn is_dirty(address: WideAddress) -> bool {
    address.card().get::<u8>(0) != CARD_CLEAN
}

/// Cleans the first run of dirty cards in `range`, which starts a card, and returns what they cover.
pub(super) fn take_dirty(range: Range<u64>) -> Option<Range<u64>> {
    const GROUP: u64 = size_of::<u64>() as u64 * CARD;
    let mut start = range.start;
    while start < range.end && !is_dirty(WideAddress(start)) {
        let is_group_clean =
            start.is_multiple_of(GROUP) && WideAddress(start).card().get::<u64>(0) == 0;
        start += if is_group_clean { GROUP } else { CARD };
    }
    let mut rest = (start..range.end).step_by(CARD as usize);
    let run = start..rest.find(|&card| !is_dirty(WideAddress(card))).unwrap_or(range.end);
    clean_cards(run.clone());
    (!run.is_empty()).then_some(run)
}

/// For each card of the old space, the object or the gap that covers its first byte.
pub(super) struct ObjectStarts(Table<AtomicU32>);

impl ObjectStarts {
    pub(super) fn new(capacity: u64) -> io::Result<Self> {
        Table::new(capacity / CARD).map(Self)
    }

    #[inline]
    pub(super) fn record(&self, object: WideAddress, size: u64) {
        let card_from = |address: u64| (address - HEAP.start).div_ceil(CARD) as usize;
        // Most objects cover the start of no card.
        for card in card_from(object.0)..card_from(object.0 + size) {
            self.0[card].store(object.compressed().0, Relaxed);
        }
    }

    pub(super) fn covering(&self, card_start: u64) -> WideAddress {
        CompressedRef(self.0[((card_start - HEAP.start) / CARD) as usize].load(Relaxed)).address()
    }
}
