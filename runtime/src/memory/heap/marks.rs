//! A bitmap of the heap, with a bit for each unit of alignment.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::table::Table;
use crate::memory::HEAP;
use crate::memory::prelude::*;

pub(super) const UNIT: u64 = OBJECT_ALIGNMENT as u64;
/// The bytes that one word of the bitmap stands for.
pub(super) const BLOCK: u64 = u64::BITS as u64 * UNIT;

pub(super) struct Marks(Table<AtomicU64>);

/// The word and the bit for an address.
#[inline]
pub(super) fn place(address: u64) -> (usize, u32) {
    let offset = address - HEAP.start;
    ((offset / BLOCK) as usize, (offset % BLOCK / UNIT) as u32)
}

impl Marks {
    /// For so many bytes of the heap.
    pub(super) fn new(size: u64) -> io::Result<Self> {
        Table::new(size / BLOCK).map(Self)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn word(&self, index: usize) -> u64 {
        self.0[index].load(Relaxed)
    }

    #[inline]
    pub(super) fn contains(&self, address: WideAddress) -> bool {
        let (word, bit) = place(address.0);
        self.word(word) >> bit & 1 != 0
    }

    /// Marks so many bytes, and returns whether they were not yet marked. `has_rivals` says whether
    /// other threads may be marking.
    #[inline]
    pub(super) fn insert(&self, start: WideAddress, size: u64, has_rivals: bool) -> bool {
        let add = |index: usize, bits: u64| {
            if has_rivals {
                return self.0[index].fetch_or(bits, Relaxed) & bits == 0;
            }
            let before = self.word(index);
            self.0[index].store(before | bits, Relaxed);
            before & bits == 0
        };
        let ((first, first_bit), (last, last_bit)) = (place(start.0), place(start.0 + size - 1));
        let (head, tail) = (u64::MAX << first_bit, u64::MAX >> (u64::BITS - 1 - last_bit));
        if first == last {
            return add(first, head & tail);
        }
        add(first, head) && {
            self.0[first + 1..last].iter().for_each(|word| word.store(u64::MAX, Relaxed));
            add(last, tail)
        }
    }

    /// The range ends with a block, or has no mark after it.
    #[inline]
    pub(super) fn first_in(&self, mut range: Range<u64>) -> Option<WideAddress> {
        while !range.is_empty() {
            let (word, bit) = place(range.start);
            match self.word(word) >> bit {
                0 => range.start += u64::from(u64::BITS - bit) * UNIT,
                bits => {
                    return Some(WideAddress(
                        range.start + u64::from(bits.trailing_zeros()) * UNIT,
                    ));
                }
            }
        }
        None
    }
}
