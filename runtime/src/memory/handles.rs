//! A thread's handles: a stack of words that grows without moving any.

use std::cell::{Cell, OnceCell};
use std::ptr::NonNull;

use crate::memory::prelude::*;

/// The words of the first chunk, which few threads outgrow.
const FIRST: usize = 512;

pub(super) struct Handles {
    count: Cell<usize>,
    first: [Root; FIRST],
    /// Chunk `n` holds the words from `FIRST << n` up to twice that.
    later: [OnceCell<Box<[Root]>>; u32::BITS as usize],
}

impl Handles {
    pub(super) fn new() -> Self {
        Self {
            count: Cell::new(0),
            first: [const { Root(Cell::new(CompressedRef::NULL)) }; _],
            later: [const { OnceCell::new() }; _],
        }
    }

    #[inline]
    pub(super) fn push(&self, reference: CompressedRef) -> Object<'_> {
        let index = self.count.replace(self.count.get() + 1);
        let word = self.first.get(index).unwrap_or_else(|| self.later_word(index));
        word.0.set(reference);
        // SAFETY: the word is a root until it is released, which takes `unsafe`.
        unsafe { Object::from_word(NonNull::from(word).cast()) }
    }

    #[cold]
    fn later_word(&self, index: usize) -> &Root {
        let chunk = (index / FIRST).ilog2() as usize;
        let size = FIRST << chunk;
        &self.later[chunk].get_or_init(|| (0..size).map(|_| Root(Cell::default())).collect())
            [index - size]
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.count.get()
    }

    #[inline]
    pub(super) fn truncate(&self, count: usize) {
        self.count.set(count);
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &Root> {
        let later = self.later.iter().map_while(OnceCell::get).flatten();
        self.first.iter().chain(later).take(self.len())
    }
}
