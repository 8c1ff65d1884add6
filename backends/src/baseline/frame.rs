//! The cells of a frame, which are handed out from the frame pointer down.

use oatmill_ir::{Arena, ArenaVec};
use oatmill_model::{Kind, Storage};

/// A place for one value, so many bytes below the frame pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell(pub(super) u32);

pub(super) struct Cells<'a> {
    pub(super) size: u32,
    /// Those of four bytes and those of eight.
    free: [ArenaVec<'a, Cell>; 2],
}

impl<'a> Cells<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self { size: 0, free: [(); 2].map(|()| ArenaVec::new_in(arena)) }
    }

    /// One that may have held another value.
    pub(super) fn take(&mut self, kind: Kind) -> Cell {
        self.free[usize::from(kind.is_wide())].pop().unwrap_or_else(|| self.take_new(kind))
    }

    /// One that no code so far has used.
    pub(super) fn take_new(&mut self, kind: Kind) -> Cell {
        let size = Storage::from(kind).size();
        self.size = self.size.next_multiple_of(size) + size;
        Cell(self.size)
    }

    pub(super) fn give_back(&mut self, cell: Cell, kind: Kind) {
        self.free[usize::from(kind.is_wide())].push(cell);
    }
}
