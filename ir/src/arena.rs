//! Containers for one method's work. They live in a worker's arena, which is reset between methods.

use rustc_hash::FxBuildHasher;

/// Where a function, and everything that is worked out about it, is allocated.
pub type Arena = bumpalo::Bump;

/// A vector in an [`Arena`].
pub type ArenaVec<'a, T> = bumpalo::collections::Vec<'a, T>;

/// A hash map in an [`Arena`]. Its order must not reach the output.
pub type ArenaMap<'a, K, V> = hashbrown::HashMap<K, V, FxBuildHasher, &'a Arena>;

/// An empty [`ArenaMap`].
pub fn arena_map<K, V>(arena: &Arena) -> ArenaMap<'_, K, V> {
    ArenaMap::with_hasher_in(FxBuildHasher, arena)
}

/// A vector of `length` copies of `value`.
pub fn filled<T: Clone>(arena: &Arena, length: usize, value: T) -> ArenaVec<'_, T> {
    let mut vector = ArenaVec::with_capacity_in(length, arena);
    vector.resize(length, value);
    vector
}

/// A set of numbers below a fixed bound.
#[derive(Debug, PartialEq, Eq)]
pub struct BitSet<'a>(&'a mut [u64]);

impl<'a> BitSet<'a> {
    /// An empty set with room for the numbers below `bound`.
    pub fn new(arena: &'a Arena, bound: usize) -> Self {
        Self(arena.alloc_slice_fill_copy(bound.div_ceil(64), 0))
    }

    /// Whether `number` is in the set.
    pub fn contains(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 != 0
    }

    /// Adds `number`, and says whether it is new.
    pub fn insert(&mut self, number: usize) -> bool {
        let is_new = !self.contains(number);
        self.0[number / 64] |= 1 << (number % 64);
        is_new
    }

    /// Takes `number` out.
    pub fn remove(&mut self, number: usize) {
        self.0[number / 64] &= !(1 << (number % 64));
    }
}
