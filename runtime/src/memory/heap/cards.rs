//! The card table, and the way from a card of the old space to its objects.

use std::io;
use std::ops::Range;

use oatmill_model::layout::{CARD_DIRTY, CARD_SHIFT};

use super::table::Table;
use crate::memory::HEAP;
use crate::memory::prelude::*;

pub(in crate::memory) const CARD_SIZE: u32 = 1 << CARD_SHIFT;
const CARD_CLEAN: u8 = 0;

/// The write barrier for so many bytes of references.
#[inline]
pub(crate) fn mark_cards(start: Address, size: u32) {
    set_cards(start.0..start.0 + size, CARD_DIRTY);
}

pub(super) fn clean_cards(range: Range<u32>) {
    set_cards(range, CARD_CLEAN);
}

#[inline]
fn set_cards(range: Range<u32>, state: u8) {
    if !range.is_empty() {
        let (first, last) = (Address(range.start).card(), Address(range.end - 1).card());
        first.fill(last.0 - first.0 + 1, state);
    }
}

#[inline]
pub(super) fn is_dirty(address: Address) -> bool {
    address.card().get::<u8>(0) != CARD_CLEAN
}

/// Cleans the first run of dirty cards in `range`, which starts a card, and returns what they cover.
pub(super) fn take_dirty(range: Range<u32>) -> Option<Range<u32>> {
    const GROUP: u32 = size_of::<u64>() as u32 * CARD_SIZE;
    let mut start = range.start;
    while start < range.end && !is_dirty(Address(start)) {
        let is_group_clean =
            start.is_multiple_of(GROUP) && Address(start).card().get::<u64>(0) == 0;
        start += if is_group_clean { GROUP } else { CARD_SIZE };
    }
    let mut rest = (start..range.end).step_by(CARD_SIZE as usize);
    let run = start..rest.find(|&card| !is_dirty(Address(card))).unwrap_or(range.end);
    clean_cards(run.clone());
    (!run.is_empty()).then_some(run)
}

/// For each card of the old space, the object that covers its first byte.
pub(super) struct ObjectStarts(Table<u32>);

impl ObjectStarts {
    pub(super) fn new(capacity: u32) -> io::Result<Self> {
        Table::new((capacity / CARD_SIZE) as usize).map(Self)
    }

    #[inline]
    pub(super) fn record(&mut self, object: Address, size: u32) {
        let card_from = |address: u32| (address - HEAP.start).div_ceil(CARD_SIZE) as usize;
        let cards = card_from(object.0)..card_from(object.0 + size);
        // Most objects cover the start of no card.
        if !cards.is_empty() {
            self.0[cards].fill(object.0);
        }
    }

    pub(super) fn covering(&self, card_start: u32) -> Address {
        Address(self.0[((card_start - HEAP.start) / CARD_SIZE) as usize])
    }
}
