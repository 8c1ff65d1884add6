//! Stores each distinct sequence once.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

/// A hash that a worker can compute and store for `Link`. No output depends on its value.
pub(crate) fn hash<T: Hash>(items: &[T]) -> u32 {
    FxBuildHasher.hash_one(items) as u32
}

/// Numbers sequences from 1 in order of first appearance, and keeps them end to end.
#[derive(Debug)]
pub struct Interner<T> {
    items: Vec<T>,
    /// The end and the hash of each sequence.
    entries: Vec<(usize, u32)>,
    ids: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), entries: Vec::new(), ids: HashTable::new() }
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.entries.clear();
        self.ids.clear();
    }

    /// The id of a sequence that it has.
    pub fn find(&self, sequence: &[T]) -> Option<u32> {
        self.ids.find(widen(hash(sequence)), |&id| self.get(id) == sequence).copied()
    }

    /// The id of a sequence, which is added if it is new.
    pub fn intern(&mut self, sequence: &[T]) -> u32 {
        self.intern_hashed(sequence, hash(sequence))
    }

    pub(crate) fn intern_hashed(&mut self, sequence: &[T], hash: u32) -> u32 {
        let Self { items, entries, ids } = self;
        let is_equal = |&id: &u32| items[range(entries, id)] == *sequence;
        match ids.entry(widen(hash), is_equal, |&id| widen(entries[id as usize - 1].1)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(vacant) => {
                items.extend_from_slice(sequence);
                entries.push((items.len(), hash));
                *vacant.insert(entries.len() as u32).get()
            }
        }
    }

    /// The number of sequences, and so the highest id.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The sequence with this id.
    pub fn get(&self, id: u32) -> &[T] {
        &self.items[self.range(id)]
    }

    /// Where a sequence lies in [`Self::items`].
    pub(crate) fn range(&self, id: u32) -> Range<usize> {
        range(&self.entries, id)
    }

    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn into_items(self) -> Vec<T> {
        self.items
    }

    /// Each sequence and its hash, in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[T], u32)> + Clone {
        (1..).zip(&self.entries).map(|(id, &(_, hash))| (self.get(id), hash))
    }
}

/// The table takes its tags from the top bits and its places from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn range(entries: &[(usize, u32)], id: u32) -> Range<usize> {
    let index = id as usize - 1;
    index.checked_sub(1).map_or(0, |previous| entries[previous].0)..entries[index].0
}
