//! Typed indices, and dense tables keyed by them.
//!
//! An index is half a pointer's size, lets the graph be cyclic and mutable without `unsafe`, and
//! makes every analysis result a plain vector.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::{Arena, ArenaVec, filled};

/// A typed index.
pub trait Entity: Copy {
    /// The entity with this number.
    fn new(index: usize) -> Self;
    /// Its number.
    fn index(self) -> usize;
}

macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl Entity for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

entity!(
    /// A virtual register before SSA and an SSA value after. Either way it has one kind.
    Value, "v"
);
entity!(
    /// An instruction.
    Inst, "i"
);
entity!(
    /// A basic block.
    Block, "b"
);

impl Block {
    /// Where a function starts. Its parameters are the method's, and no edge leads to it.
    pub const ENTRY: Self = Self(0);
}

/// A `T` for each entity of type `K`.
#[derive(Clone, Debug, Hash)]
pub struct Table<'a, K, T> {
    rows: ArenaVec<'a, T>,
    key: PhantomData<K>,
}

impl<'a, K: Entity, T> Table<'a, K, T> {
    /// A table without rows.
    pub fn new(arena: &'a Arena) -> Self {
        Self { rows: ArenaVec::new_in(arena), key: PhantomData }
    }

    /// A table without rows, and with room for so many.
    pub fn with_capacity(arena: &'a Arena, capacity: usize) -> Self {
        Self { rows: ArenaVec::with_capacity_in(capacity, arena), key: PhantomData }
    }

    /// A table of `length` copies of `row`.
    pub fn filled(arena: &'a Arena, length: usize, row: T) -> Self
    where
        T: Clone,
    {
        Self { rows: filled(arena, length, row), key: PhantomData }
    }

    /// Adds a row and returns its key.
    pub fn push(&mut self, row: T) -> K {
        self.rows.push(row);
        K::new(self.rows.len() - 1)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The row, if the table reaches that far.
    pub fn get(&self, key: K) -> Option<&T> {
        self.rows.get(key.index())
    }

    /// Every key, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + use<K, T> {
        (0..self.rows.len()).map(K::new)
    }
}

impl<K: Entity, T> Index<K> for Table<'_, K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        &self.rows[key.index()]
    }
}

impl<K: Entity, T> IndexMut<K> for Table<'_, K, T> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut T {
        &mut self.rows[key.index()]
    }
}
