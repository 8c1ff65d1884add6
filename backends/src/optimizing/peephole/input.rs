//! Cranelift's code, and what is known of where it is entered.

use std::ops::Range;

use cranelift_codegen::{
    CompiledCode, FinalizedMachExceptionHandler, FinalizedMachReloc, MachTrap,
};
use oatmill_ir::Arena;
use oatmill_oat::x86::Instruction;

use super::decoded::Decoded;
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
    compiled: &'i CompiledCode,
    code: &'i [u8],
    /// Only constants come after it.
    pub(super) end: u32,
    /// How far `rsp` is below `rbp`.
    pub(super) frame_size: i32,
    /// Those that are yet to come.
    relocations: &'i [FinalizedMachReloc],
    traps: &'i [MachTrap],
    /// By offset.
    marks: &'i mut [Mark],
}

impl<'i> Input<'i> {
    pub(super) fn new(arena: &'i Arena, compiled: &'i CompiledCode) -> Self {
        let (buffer, code) = (&compiled.buffer, compiled.buffer.data());
        // The traps that branches lead to follow the last block.
        let traps = buffer.traps().iter().map(|trap| trap.offset + TRAP.len() as u32);
        let blocks = buffer.get_srclocs_sorted().last().map(|range| range.end);
        let end = traps.chain(blocks).max().unwrap_or(0);
        let frame = buffer.frame_layout().expect("Cranelift describes every frame");
        let frame_size = frame.frame_to_fp_offset.cast_signed();

        let marks = arena.alloc_slice_fill_copy(code.len() + 1, Mark::None);
        for handler in buffer.call_sites().flat_map(|call| call.exception_handlers) {
            if let FinalizedMachExceptionHandler::Default(offset) = *handler {
                marks[offset as usize] = Mark::Entered;
            }
        }
        Self { compiled, code, end, frame_size, relocations: &[], traps: &[], marks }
    }

    pub(super) fn rewind(&mut self) {
        (self.relocations, self.traps) =
            (self.compiled.buffer.relocs(), self.compiled.buffer.traps());
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.relocations.is_empty()
    }

    /// The next instruction that is not part of a run.
    #[inline(always)]
    pub(super) fn take(&mut self, offset: u32) -> Decoded<'i> {
        let next = self.decode(offset);
        self.relocations = &self.relocations[usize::from(next.has_relocation)..];
        next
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
        let ranges = self.compiled.buffer.get_srclocs_sorted();
        ranges[ranges.partition_point(|range| range.end < offset)].end
    }

    pub(super) fn field(&self, offset: u32) -> u32 {
        u32::from_le_bytes(*self.code[offset as usize..].first_chunk().expect("one lies there"))
    }

    fn may_follow(&self, offset: u32) -> bool {
        offset < self.end && self.marks[offset as usize] != Mark::Entered
    }

    #[inline(always)]
    fn decode(&self, offset: u32) -> Decoded<'i> {
        let onwards = &self.code[offset as usize..];
        let parts = Instruction::decode(|at| onwards[usize::from(at)]);
        let end = offset + u32::from(parts.length);
        let has_relocation = self.relocations.first().is_some_and(|it| it.offset < end);
        Decoded { parts, bytes: &onwards[..parts.length.into()], onwards, has_relocation }
    }
}
