//! What lets the interpreter take over a frame at any of its calls.
//!
//! At a call, each value is in a cell or is a constant. So it takes no code, only a list of the homes
//! that values get, and for each call how much of that list had been made.

use oatmill_ir::{Arena, ArenaVec, Entity, Inst, Value};
use oatmill_oat::{Home as StoredHome, Resumption};

use super::values::{Home, Whereabouts};

pub(super) struct Homes<'a> {
    pub(super) list: ArenaVec<'a, (u32, StoredHome)>,
    /// The values that have become constants since the last call. Few of them outlive the next.
    constants: ArenaVec<'a, Value>,
}

impl<'a> Homes<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self { list: ArenaVec::new_in(arena), constants: ArenaVec::new_in(arena) }
    }

    pub(super) fn note(&mut self, value: Value, home: Home) {
        match home {
            Home::Cell(cell) => self.list.push((value.index() as u32, StoredHome::Frame(cell.0))),
            Home::Constant(_) => self.constants.push(value),
            Home::Nowhere => {}
        }
    }

    /// For a call that `inst` makes.
    pub(super) fn at_call(
        &mut self,
        inst: Inst,
        find: impl Fn(Value) -> Whereabouts,
    ) -> Resumption {
        for value in self.constants.drain(..) {
            if let Home::Constant(bits) = find(value).home {
                self.list.push((value.index() as u32, StoredHome::Constant(bits.cast_unsigned())));
            }
        }
        Resumption { instruction: inst.index() as u32, homes: self.list.len() as u32 }
    }
}
