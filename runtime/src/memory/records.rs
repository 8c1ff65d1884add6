//! Hands out [`RECORDS`]: small pieces for ever, and whole cards to [groups](super::Group).

use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use oatmill_model::layout::OBJECT_ALIGNMENT;

use super::heap::CARD_SIZE;
use super::{Address, RECORDS, Reader, RecordAddress, Writer};
use crate::ground::state;
use crate::ground::{FreeList, console, limits};
use crate::memory::MEMORY;

state! {
    records: Mutex<Records> = Mutex::new(Records { next: RECORDS.start, free: FreeList::new() }),
}

/// The last bytes, which a program's classes may not have.
const RESERVE: u32 = 32 << 20;
/// Records take one part in so many of a limited address space.
const LIMITED_SHARE: u64 = 16;
/// What a freed record is filled with. It makes no address, index or key that is in use.
const POISON: u8 = 0x1d;

thread_local! {
    static HAS_RESERVE: Cell<bool> = const { Cell::new(false) };
}

struct Records {
    /// Nothing from here on has ever been used.
    next: u32,
    /// The cards that groups have given back.
    free: FreeList,
}

/// Where the part of [`RECORDS`] ends that may be used.
pub(crate) fn records_end() -> u32 {
    RECORDS.start + limits::share(RECORDS.len() as u32, LIMITED_SHARE)
}

fn records() -> MutexGuard<'static, Records> {
    MEMORY.records.records.lock().unwrap()
}

impl Records {
    fn find_fresh(&self, size: u32, alignment: u32) -> Option<Range<u32>> {
        let limit = records_end() - if HAS_RESERVE.get() { 0 } else { RESERVE };
        let start = self.next.next_multiple_of(alignment);
        Some(start..start.checked_add(size).filter(|&end| end <= limit)?)
    }

    fn take_fresh(&mut self, size: u32, alignment: u32) -> Option<Range<u32>> {
        self.find_fresh(size, alignment).inspect(|range| self.next = range.end)
    }

    fn take_freed(&mut self, size: u32) -> Option<Range<u32>> {
        let cards = self.free.take(size.next_multiple_of(CARD_SIZE))?;
        Address(cards.start).fill(cards.len() as u32, 0);
        Some(cards)
    }
}

pub(crate) fn store(out: &mut Writer) {
    out.memory(RECORDS.start..records().next);
}

pub(crate) fn restore(input: &mut Reader) -> io::Result<()> {
    input.memory().map(|stored| records().next = stored.end)
}

/// How many bytes are taken.
pub(crate) fn records_used() -> u32 {
    let records = records();
    records.next - RECORDS.start - records.free.total()
}

/// Zeroed memory that is never freed or moved, unless there is no room.
pub(crate) fn allocate_record(size: u32) -> Option<RecordAddress> {
    let (mut records, size) = (records(), size.next_multiple_of(OBJECT_ALIGNMENT));
    let range = records.take_fresh(size, OBJECT_ALIGNMENT).or_else(|| records.take_freed(size))?;
    Some(RecordAddress(Address(range.start)))
}

/// Zeroed cards with at least so many bytes, unless there is no room.
pub(super) fn take_chunk(size: u32) -> Option<Range<u32>> {
    let (mut records, size) = (records(), size.next_multiple_of(CARD_SIZE));
    records.take_freed(size).or_else(|| records.take_fresh(size, CARD_SIZE))
}

pub(super) fn free_chunk(chunk: Range<u32>) {
    Address(chunk.start).fill(chunk.len() as u32, POISON);
    records().free.give(chunk);
}

/// Whether so many bytes could be had in one piece.
pub(crate) fn has_record_room(size: u32) -> bool {
    let (records, size) = (records(), size.next_multiple_of(CARD_SIZE));
    records.free.largest() >= size || records.find_fresh(size, CARD_SIZE).is_some()
}

/// Lets `work`, of which there is only so much, make records even when the program can make no more.
pub(crate) fn with_reserve<R>(work: impl FnOnce() -> R) -> R {
    let had_reserve = HAS_RESERVE.replace(true);
    let result = work();
    HAS_RESERVE.set(had_reserve);
    result
}

/// Makes a small record for a place that cannot throw. Such records are needed for the classes that
/// there are, or are used again, so the reserve lasts.
pub(super) fn vital(allocate: impl FnOnce() -> Option<RecordAddress>) -> RecordAddress {
    with_reserve(allocate)
        .unwrap_or_else(|| console::give_up("no room is left for classes, constants and monitors"))
}

/// A [vital] record that is never freed.
pub(crate) fn allocate_vital_record(size: u32) -> RecordAddress {
    vital(|| allocate_record(size))
}

/// Whether what may be refused, though it takes vital records, should be.
pub(crate) fn is_reserve_low() -> bool {
    records().next > records_end() - RESERVE / 2
}
