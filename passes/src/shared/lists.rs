//! Many short lists in one vector.

use oatmill_ir::{Arena, ArenaVec, Entity, Table};

/// A stack of `T` for each entity of type `K`. An empty one costs four bytes.
pub(crate) struct Lists<'a, K, T> {
    tops: Table<'a, K, u32>,
    /// Each item, with the index of the one below it.
    links: ArenaVec<'a, (T, u32)>,
}

const END: u32 = u32::MAX;

impl<'a, K: Entity, T: Copy> Lists<'a, K, T> {
    /// An empty list for each of the first `keys` entities.
    pub(crate) fn new(arena: &'a Arena, keys: usize) -> Self {
        Self { tops: Table::filled(arena, keys, END), links: ArenaVec::new_in(arena) }
    }

    pub(crate) fn push(&mut self, key: K, item: T) {
        let below = std::mem::replace(&mut self.tops[key], self.links.len() as u32);
        self.links.push((item, below));
    }

    pub(crate) fn pop(&mut self, key: K) -> Option<T> {
        let &(item, below) = self.links.get(self.tops[key] as usize)?;
        self.tops[key] = below;
        Some(item)
    }

    /// The items of one list, newest first. That of an entity made since is empty.
    pub(crate) fn of(&self, key: K) -> impl Iterator<Item = T> + Clone {
        let mut next = self.tops.get(key).copied().unwrap_or(END);
        std::iter::from_fn(move || {
            let item;
            (item, next) = *self.links.get(next as usize)?;
            Some(item)
        })
    }
}
