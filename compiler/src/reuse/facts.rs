//! The facts that a job's code rests on, by number, and what the compiler found for each.

use std::ops::{Index, IndexMut};

use oatmill_model::Fact;
use oatmill_oat::Interner;
use serde::{Deserialize, Serialize};

use super::store::append;

/// Makes `key` the bytes that stand for a fact in tables and in the store.
pub(super) fn write_key(fact: Fact<'_>, key: &mut Vec<u8>) {
    key.clear();
    append(key, &fact);
}

/// What the compiler found for a [`Fact`], which holds while this stays the same.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Value {
    /// A hash of it.
    pub(super) digest: u64,
    /// For a body, a hash of the file that holds it. While that stands, so does the digest.
    pub(super) source: u64,
}

impl Value {
    pub(super) fn agrees(self, other: Self) -> bool {
        self.digest == other.digest
    }
}

/// The number of a fact in a job's [`Facts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FactId(pub(super) u32);

impl<T> Index<FactId> for Vec<T> {
    type Output = T;

    fn index(&self, id: FactId) -> &T {
        &self[id.0 as usize]
    }
}

impl<T> IndexMut<FactId> for Vec<T> {
    fn index_mut(&mut self, id: FactId) -> &mut T {
        &mut self[id.0 as usize]
    }
}

/// The facts of a job: those of the store under their numbers there, and then the new ones.
#[derive(Default)]
pub(super) struct Facts {
    /// A million keys in allocations of their own would leave the heap full of holes.
    keys: Interner<u8>,
    /// Each one's value, if that is known.
    pub(super) values: Vec<Option<Value>>,
}

impl Facts {
    pub(super) fn find(&self, key: &[u8]) -> Option<FactId> {
        self.keys.find(key).map(|number| FactId(number - 1))
    }

    pub(super) fn intern(&mut self, key: &[u8]) -> FactId {
        let number = self.keys.intern(key);
        self.values.resize(self.values.len().max(number as usize), None);
        FactId(number - 1)
    }

    /// The key of the fact at this place among the values.
    pub(super) fn key(&self, index: usize) -> &[u8] {
        self.keys.get(index as u32 + 1)
    }
}
