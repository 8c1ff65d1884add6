//! Keeps the classes' dispatch caches.
//!
//! Compiled code looks at one entry, which goes to the first question that needs it. Every other
//! answer goes to the class's *overflow*, a hash table that the stubs search without coming to Rust.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};

use oatmill_model::MethodRef;
use oatmill_model::layout::{
    self, ClassRecord, DISPATCH_ENTRIES, DISPLAY_DEPTH, DispatchCache, VACANT,
};
use rustc_hash::FxHashMap;

use super::slots::STATE;
use super::slots::SlotAddress;
use crate::classes;
use crate::classes::Callee;
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::ground::state;

const ENTRY_SIZE: u32 = size_of::<u64>() as u32;

/// The start of an overflow. Entries follow, as in a cache but zero while free. A search starts at
/// the offset `key * HASH_FACTOR >> HASH_SHIFT & mask`, and goes on until a free one.
#[repr(C)]
pub(super) struct Overflow {
    /// The offset of the last entry from the first.
    pub(super) mask: u32,
    count: u32,
}

pub(super) const HASH_FACTOR: u32 = 0x61c8_8647;
pub(super) const HASH_SHIFT: u32 = 12;
const MASK: u32 = offset_of!(Overflow, mask) as u32;
const COUNT: u32 = offset_of!(Overflow, count) as u32;
const OVERFLOW: u32 = offset_of!(DispatchCache, overflow) as u32;

state! {
    /// A record for each method as it is called through a subtype, to make its key of.
    inherited: LazyLock<Mutex<FxHashMap<Callee, RecordAddress>>> = LazyLock::new(Mutex::default),
    writing: Mutex<()> = Mutex::new(()),
}

/// A class's [`DispatchCache`].
#[derive(Clone, Copy)]
struct Cache(Address);

/// An [`Overflow`], and the entries that follow it.
#[derive(Clone, Copy)]
struct Table(Address);

impl Cache {
    /// Interfaces and primitive types have none.
    fn of(class: Class) -> Option<Self> {
        // SAFETY: a class's record has the word.
        let cache: Address = unsafe {
            class.record().address().read(offset_of!(ClassRecord, dispatch_cache) as u32)
        };
        (!cache.is_null()).then_some(Self(cache))
    }

    fn entry(self, index: u32) -> &'static AtomicU64 {
        assert!(index < DISPATCH_ENTRIES);
        // SAFETY: it has that entry.
        unsafe { self.0.wide_atomic(index * ENTRY_SIZE) }
    }

    fn overflow(self) -> &'static AtomicU32 {
        // SAFETY: it has the word.
        unsafe { self.0.atomic(OVERFLOW) }
    }

    fn table(self) -> Option<Table> {
        let table = Address(self.overflow().load(Ordering::Relaxed));
        (!table.is_null()).then_some(Table(table))
    }
}

impl Table {
    fn mask(self) -> &'static AtomicU32 {
        // SAFETY: it has the word.
        unsafe { self.0.atomic(MASK) }
    }

    fn count(self) -> &'static AtomicU32 {
        // SAFETY: it has the word.
        unsafe { self.0.atomic(COUNT) }
    }

    fn capacity(self) -> u32 {
        self.mask().load(Ordering::Relaxed) / ENTRY_SIZE + 1
    }
}

fn cache(class: Class) -> Cache {
    Cache::of(class).expect("it has instances")
}

fn entry(key: u32, answer: u32) -> u64 {
    u64::from(answer) << 32 | u64::from(key)
}

/// Fills the entry that compiled code looks at, or returns what it holds.
fn claim(class: Class, index: u32, entry: u64) -> Result<u64, u64> {
    let place = cache(class).entry(index);
    place.compare_exchange(VACANT.into(), entry, Ordering::Release, Ordering::Relaxed)
}

fn places(table: Table, key: u32) -> impl Iterator<Item = &'static AtomicU64> {
    let (first, mask) =
        (key.wrapping_mul(HASH_FACTOR) >> HASH_SHIFT, table.mask().load(Ordering::Relaxed));
    (0..=mask / ENTRY_SIZE).map(move |step| {
        // SAFETY: the mask keeps it within the table.
        unsafe {
            table.0.wide_atomic(size_of::<Overflow>() as u32 + ((first + step * ENTRY_SIZE) & mask))
        }
    })
}

fn insert(table: Table, entry: u64) {
    let is_apt = |place: &&AtomicU64| [0, entry].contains(&place.load(Ordering::Relaxed));
    let place = places(table, entry as u32).find(is_apt).expect("half of a table is free");
    if place.swap(entry, Ordering::Release) == 0 {
        table.count().fetch_add(1, Ordering::Relaxed);
    }
}

/// Adds to a class's overflow. One that is half full is replaced, and stays for those who read it.
fn spill(class: Class, entry: u64) {
    const FIRST_CAPACITY: u32 = 4;
    let _writing = EXECUTION.code.dispatch.writing.lock().unwrap();
    let old = cache(class).table();
    let capacity = old.map_or(0, Table::capacity);
    if let Some(old) = old.filter(|old| old.count().load(Ordering::Relaxed) < capacity / 2) {
        return insert(old, entry);
    }
    let size = FIRST_CAPACITY.max(2 * capacity) * ENTRY_SIZE;
    let Some(table) = class.group().allocate_record(size_of::<Overflow>() as u32 + size) else {
        return;
    };
    let table = Table(table.address());
    table.mask().store(size - ENTRY_SIZE, Ordering::Relaxed);
    let kept = old.into_iter().flat_map(|old| places(old, 0));
    let entries = kept.map(|place| place.load(Ordering::Relaxed)).chain([entry]);
    entries.filter(|&entry| entry != 0).for_each(|entry| insert(table, entry));
    cache(class).overflow().store(table.0.0, Ordering::Release);
}

/// What stands for a way of calling. It is odd, as no record's address is.
fn key(callee: Callee) -> u32 {
    match callee {
        Callee::Vtable(index) => VACANT + 2 * (index + 1),
        Callee::Direct(method) => method.record().bits() + 3,
        Callee::Interface { interface, method } if method.class() == interface => {
            method.record().bits() + 1
        }
        Callee::Interface { interface, .. } => {
            let unique = || interface.group().allocate_vital_record(1);
            EXECUTION
                .code
                .dispatch
                .inherited
                .lock()
                .unwrap()
                .entry(callee)
                .or_insert_with(unique)
                .bits()
                + 1
        }
    }
}

/// Selects the method for a dispatched call through `slot`, and remembers it.
pub(super) fn select(
    thread: &Thread,
    slot: SlotAddress,
    named: MethodRef<'_>,
    callee: Callee,
    receiver: Class,
) -> Result<Method> {
    let method = match callee {
        Callee::Direct(method) => method,
        Callee::Vtable(index) => receiver.vtable_entry(index),
        Callee::Interface { interface, method } if receiver.is_subtype_of(interface) => {
            receiver.select(thread, method)?
        }
        Callee::Interface { interface, .. } => {
            return Err(classes::throw_unimplemented(thread, receiver, interface));
        }
    };
    let key = key(callee);
    slot.word(STATE).store(key, Ordering::Release);
    let entry = entry(key, method.record().bits());
    if claim(receiver, layout::method_cache_index(named), entry).is_err_and(|held| held != entry) {
        spill(receiver, entry);
    }
    Ok(method)
}

/// Whether its subclasses' displays say that they are such.
pub(super) fn is_in_displays(class: Class) -> bool {
    !class.is_interface() && class.element().is_none() && class.linked().depth() < DISPLAY_DEPTH
}

/// Tests a subtype, and remembers the answer where compiled code or a stub will look for it.
pub(super) fn is_subtype(own: Class, other: Class) -> bool {
    let answer = own.is_subtype_of(other);
    let entry = entry(other.record().bits(), answer.into());
    if is_in_displays(other) || claim(own, layout::class_cache_index(other.name()), entry).is_err()
    {
        spill(own, entry);
    }
    answer
}

/// Drops the answers about dying classes, whose records' addresses will be used again. A dormant class
/// has none, since Rust has not been asked about it. The world is stopped.
pub(crate) fn purge_dispatch_caches() {
    EXECUTION.code.dispatch.inherited.lock().unwrap().retain(|_, key| !key.is_dying());
    let is_stale = |place: &AtomicU64| Address(place.load(Ordering::Relaxed) as u32).is_dying();
    for cache in Class::awake().filter(|class| !class.is_dying()).filter_map(Cache::of) {
        let entries = (0..DISPATCH_ENTRIES).map(|index| cache.entry(index));
        entries.filter(|it| is_stale(it)).for_each(|it| it.store(VACANT.into(), Ordering::Relaxed));
        if let Some(table) = cache.table().filter(|&table| places(table, 0).any(is_stale)) {
            // A search ends at a free entry, so those that stay must move up.
            let entries = Vec::from_iter(places(table, 0).map(|it| it.swap(0, Ordering::Relaxed)));
            table.count().store(0, Ordering::Relaxed);
            let stays = |&entry: &u64| entry != 0 && !Address(entry as u32).is_dying();
            entries.into_iter().filter(stays).for_each(|entry| insert(table, entry));
        }
    }
}
