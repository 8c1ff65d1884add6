//! The set of interned strings, which keeps none of them alive. It knows each only by a hash.

use std::sync::Mutex;

use hashbrown::HashTable;

use super::space::is_young;
use crate::ground::state;
use crate::memory::MEMORY;
use crate::memory::prelude::*;
use crate::memory::{Reader, Writer};

state! {
    interned: Mutex<Interned> =
        Mutex::new(Interned { young: HashTable::new(), old: HashTable::new() }),
}

type Entry = (u32, CompressedRef);

/// A young collection need not look at the old ones.
struct Interned {
    young: HashTable<Entry>,
    old: HashTable<Entry>,
}

/// A table takes both the lowest and the highest bits of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << u32::BITS | u64::from(hash)
}

impl Interned {
    fn insert(&mut self, entry @ (hash, string): Entry) {
        let table = if is_young(string.address()) { &mut self.young } else { &mut self.old };
        table.insert_unique(widen(hash), entry, |entry| widen(entry.0));
    }
}

/// The string with this hash that `is_equal` accepts. If there is none then `candidate` becomes
/// that string, unless it is null. This is no safepoint.
pub(crate) fn intern<'a>(
    hash: u32,
    is_equal: impl Fn(RawRef<'a>) -> bool,
    candidate: Option<RawRef<'a>>,
    proof: NoSafepoint<'a>,
) -> Option<RawRef<'a>> {
    let mut interned = MEMORY.heap.interned.interned.lock().unwrap();
    let string = |entry: &Entry| RawRef::at(entry.1, proof);
    let find =
        |table: &HashTable<Entry>| {
            string(table.find(widen(hash), |entry| {
                entry.0 == hash && string(entry).is_some_and(&is_equal)
            })?)
        };
    let known = find(&interned.old).or_else(|| find(&interned.young));
    known.or_else(|| candidate.inspect(|it| interned.insert((hash, it.compressed()))))
}

/// Follows the young strings to where a collection puts them, and forgets those that have died.
pub(super) fn update_young(destination: impl Fn(WideAddress) -> Option<WideAddress>) {
    let mut interned = MEMORY.heap.interned.interned.lock().unwrap();
    for (hash, string) in std::mem::take(&mut interned.young) {
        if let Some(string) = destination(string.address()) {
            interned.insert((hash, string.compressed()));
        }
    }
}

/// The same for all strings.
pub(super) fn update_all(destination: impl Fn(WideAddress) -> Option<WideAddress>) {
    let follow = |(_, string): &mut Entry| {
        destination(string.address()).map(|it| *string = it.compressed()).is_some()
    };
    MEMORY.heap.interned.interned.lock().unwrap().old.retain(follow);
    update_young(destination);
}

pub(super) fn entries() -> Vec<Entry> {
    let Interned { young, old } = &*MEMORY.heap.interned.interned.lock().unwrap();
    old.iter().chain(young).copied().collect()
}

pub(super) fn store(out: &mut Writer) {
    out.put(&entries());
}

pub(super) fn restore(input: &mut Reader) {
    let (mut interned, entries) = (MEMORY.heap.interned.interned.lock().unwrap(), input.list());
    interned.old.reserve(entries.len(), |entry| widen(entry.0));
    entries.for_each(|entry| interned.insert(entry));
}
