//! Where Cranelift's calling conventions put arguments, since both tiers call each other.

use oatmill_model::Kind;

use crate::machine::Register;

pub(super) const STACK_ALIGNMENT: u32 = 16;
const STACK_WORD: u32 = 8;

#[derive(Clone, Copy)]
pub(super) enum Passing {
    Register(Register),
    /// So many bytes above the caller's stack pointer.
    Stack(u32),
}

/// Gives each argument of a call its place in turn.
pub(super) struct Places {
    /// Those that are left, for integers and for floats.
    registers: [&'static [Register]; 2],
    stack: u32,
}

impl Places {
    pub(super) fn new(registers: [&'static [Register]; 2]) -> Self {
        Self { registers, stack: 0 }
    }

    pub(super) fn next(&mut self, kind: Kind) -> Passing {
        match self.registers[usize::from(kind.is_floating())].split_off_first() {
            Some(&register) => Passing::Register(register),
            None => {
                self.stack += STACK_WORD;
                Passing::Stack(self.stack - STACK_WORD)
            }
        }
    }

    /// The bytes that the callee pops.
    pub(super) fn stack_size(&self) -> u32 {
        self.stack.next_multiple_of(STACK_ALIGNMENT)
    }
}
