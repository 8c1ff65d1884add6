//! Cranelift's code, and what is known of where it is entered.

use std::ops::Range;

use cranelift_codegen::MachTrap;
use oatmill_ir::Arena;

use super::decoded::Decoded;
use crate::generated::{Field, Generated};
use crate::trap_codes::Pseudo;

/// `ud2`.
pub(super) const TRAP: &[u8] = b"\x0f\x0b";

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    None,
    /// A jump or an exception leads there, so it may start a run but not go on with one.
    Entered,
    InRun,
}

pub(super) struct Input<'i> {
    pub(super) generated: &'i Generated,
    code: &'i [u8],
    /// Only constants come after it.
    pub(super) end: u32,
    /// How far `rsp` is below `rbp`.
    pub(super) frame_size: i32,
    /// Those that are yet to come.
    fields: &'i [Field],
    traps: &'i [MachTrap],
    /// By offset.
    marks: &'i mut [Mark],
}

impl<'i> Input<'i> {
    pub(super) fn new(arena: &'i Arena, generated: &'i Generated) -> Self {
        let (code, frame_size) = (&generated.code, generated.frame_size.cast_signed());
        // The traps that branches lead to follow the last block.
        let traps = generated.traps.last().map(|trap| trap.offset + TRAP.len() as u32);
        let end = traps.max(generated.stretches.last().map(|it| it.end)).unwrap_or(0);

        let marks = arena.alloc_slice_fill_copy(code.len() + 1, Mark::None);
        for handler in generated.calls.iter().filter_map(|call| call.handler) {
            marks[handler as usize] = Mark::Entered;
        }
        Self { generated, code, end, frame_size, fields: &[], traps: &[], marks }
    }

    pub(super) fn rewind(&mut self) {
        (self.fields, self.traps) = (&self.generated.fields, &self.generated.traps);
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.fields.is_empty()
    }

    /// The next instruction that is not part of a run, and any field for a symbol that it has.
    #[inline(always)]
    pub(super) fn take(&mut self, offset: u32) -> (Decoded<'i>, Option<&'i Field>) {
        let next = self.decode(offset);
        (next, next.has_relocation.then(|| self.fields.split_off_first()).flatten())
    }

    /// What that instruction, which ends here, is marked as.
    #[inline(always)]
    pub(super) fn take_pseudo(&mut self, end: u32) -> Option<Pseudo> {
        let mut pseudo = None;
        while let [trap, rest @ ..] = self.traps
            && trap.offset < end
        {
            (pseudo, self.traps) = (pseudo.or(Pseudo::of(trap.code)), rest);
        }
        pseudo
    }

    /// The instruction at `offset`, if a run may go on with it.
    pub(super) fn follower(&self, offset: u32) -> Option<Decoded<'i>> {
        let is_plain = self.traps.first().is_none_or(|trap| trap.offset != offset);
        (is_plain && self.may_follow(offset)).then(|| self.decode(offset))
    }

    /// Where `bytes` end, if a run may go on with them at `offset`.
    #[inline(always)]
    pub(super) fn skip(&self, offset: u32, bytes: &[u8]) -> Option<u32> {
        let end = offset + bytes.len() as u32;
        let is_there = self.code[offset as usize..].starts_with(bytes);
        (is_there && (offset..end).all(|it| self.may_follow(it))).then_some(end)
    }

    /// Notes what has become part of a run.
    pub(super) fn join(&mut self, Range { start, end }: Range<u32>) {
        self.marks[start as usize..end as usize].fill(Mark::InRun);
    }

    /// Notes a way to `offset`, and returns whether no run has gone over it.
    pub(super) fn enter_at(&mut self, offset: u32) -> bool {
        std::mem::replace(&mut self.marks[offset as usize], Mark::Entered) != Mark::InRun
    }

    /// The end of the block whose last instruction ends at `offset`. Its source locations end there.
    pub(super) fn end_of_block(&self, offset: u32) -> u32 {
        let stretches = &self.generated.stretches;
        stretches[stretches.partition_point(|it| it.end < offset)].end
    }

    /// What lies at `offset` is marked as, if it is a trap that is yet to come.
    pub(super) fn pseudo_trap_at(&self, offset: u32) -> Option<Pseudo> {
        if !self.code[offset as usize..].starts_with(TRAP) {
            return None;
        }
        let index = self.traps.binary_search_by_key(&offset, |trap| trap.offset).ok()?;
        Pseudo::of(self.traps[index].code)
    }

    pub(super) fn table_entry(&self, offset: u32) -> u32 {
        u32::from_le_bytes(*self.code[offset as usize..].first_chunk().expect("one lies there"))
    }

    fn may_follow(&self, offset: u32) -> bool {
        offset < self.end && self.marks[offset as usize] != Mark::Entered
    }

    #[inline(always)]
    fn decode(&self, offset: u32) -> Decoded<'i> {
        let it = Decoded::at(&self.code[offset as usize..]);
        let has_relocation =
            self.fields.first().is_some_and(|field| field.offset < offset + it.length());
        Decoded { has_relocation, ..it }
    }
}
