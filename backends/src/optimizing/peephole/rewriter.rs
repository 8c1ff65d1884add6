//! One walk over Cranelift's code, which writes ours.

use std::ops::Range;

use oatmill_ir::Arena;
use oatmill_model::Helper;
use oatmill_oat::RelocationTarget;
use rustc_hash::FxHashMap;

use super::calls::{Additions, CallWriter};
use super::decoded::Decoded;
use super::input::{Input, TRAP};
use super::{accesses, bounds, rules};
use crate::jumps::Use;
use crate::late::{Deferred, LateCall, LateCallee, Name};
use crate::machine::X86_64;
use crate::trap_codes::Pseudo;

const FIELD_SIZE: u32 = 4;
const THROW_BOUNDS: &LateCall<'_> = &LateCall {
    callee: LateCallee::Named(RelocationTarget::Helper(Helper::ThrowBounds)),
    passed: 2,
    args: &[],
};

/// A field in the new code that is to lead to an offset of the old.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub(super) end: u32,
    pub(super) how: Use,
    pub(super) target: u32,
}

/// The new code, with jumps that are yet to be shortened and resolved.
#[derive(Default)]
pub(super) struct Output {
    pub(super) code: Vec<u8>,
    pub(super) references: Vec<Reference>,
    machine: X86_64,
    /// By the old offset of a launchpad's trap, that of the instruction to go on with.
    sequels: FxHashMap<u32, u32>,
    /// By that of a bounds check's trap, the comparison and the condition of the branch.
    checks: FxHashMap<u32, (Comparison, u8)>,
}

/// Where one lies in the new code, and where it ends in the old.
#[derive(Clone, Copy)]
struct Comparison {
    start: u32,
    end: u32,
    old_end: u32,
}

pub(super) struct Rewriter<'r, 'i, 'a> {
    input: &'r mut Input<'i>,
    output: &'r mut Output,
    deferred: Deferred<'a>,
    /// By an old offset, the new one.
    offsets: &'r mut [u32],
    additions: Additions<'a>,
    /// The last, if only moves have come since.
    comparison: Option<Comparison>,
    /// Whether every run is entered only at its start.
    is_sound: bool,
}

impl<'r, 'i, 'a> Rewriter<'r, 'i, 'a> {
    /// `None` if a jump has led back into a run. The input then knows of it, for another try.
    pub(super) fn run(
        arena: &'a Arena,
        (input, deferred): (&'r mut Input<'i>, Deferred<'a>),
        (output, offsets): (&'r mut Output, &'r mut [u32]),
    ) -> Option<Additions<'a>> {
        output.code.clear();
        output.references.clear();
        output.sequels.clear();
        output.checks.clear();
        input.rewind();
        let (additions, comparison) = (Additions::new(arena), None);
        let mut this =
            Self { input, output, deferred, offsets, additions, comparison, is_sound: true };
        let mut offset = 0;
        while offset < this.input.end {
            offset = this.step(offset);
        }
        assert!(offset == this.input.end && this.input.is_exhausted(), "the code was misread");
        this.offsets[offset as usize] = this.here();
        this.is_sound.then_some(this.additions)
    }

    /// Writes what starts at `offset`, and returns where that ends.
    #[inline(always)]
    fn step(&mut self, offset: u32) -> u32 {
        let ((first, field), start) = (self.input.take(offset), self.here());
        let mut next = offset + first.length();
        self.offsets[offset as usize] = start;
        match self.input.take_pseudo(next) {
            Some(Pseudo::InObject) => accesses::scale(&mut self.output.code, first),
            Some(Pseudo::Launchpad) => self.launchpad(offset),
            Some(Pseudo::OutOfBounds) => self.throw_bounds(offset, next),
            None if let Some(Name::Late(call)) = field.map(|it| &self.deferred.names[it.name]) => {
                self.writer().call(call, None);
            }
            None if let Some((how, distance)) = first.local_reference() => {
                self.refer(first, offset..next, how, next.wrapping_add_signed(distance));
            }
            None => {
                if let Some(end) = rules::apply(&mut self.output.code, first, self.input, next) {
                    self.offsets[next as usize..end as usize].fill(start);
                    self.input.join(next..end);
                    next = end;
                }
            }
        }
        if first.has_relocation {
            self.offsets[(offset + first.length() - FIELD_SIZE) as usize] =
                self.here() - FIELD_SIZE;
        }
        if !first.is_move() {
            let comparison = Comparison { start, end: self.here(), old_end: next };
            self.comparison = first.is_comparison().then_some(comparison);
        }
        if first.is_call() {
            return self.skip_trap(next);
        } else if first.jumps_by_table() {
            return self.copy_table(next);
        }
        next
    }

    /// Writes an instruction that lies at `span`, and leads to `target`.
    fn refer(&mut self, it: Decoded<'_>, span: Range<u32>, how: Use, target: u32) {
        let start = self.here();
        let mut end = rules::open_reference(&mut self.output.code, it, how);
        match self.input.pseudo_trap_at(target) {
            Some(Pseudo::Launchpad) => _ = self.output.sequels.insert(target, span.end),
            Some(Pseudo::OutOfBounds) => {
                let comparison = self.comparison.expect("a bounds check has one");
                self.output.checks.insert(target, (comparison, it.parts.opcode & 0xf));
                // The branch goes before any moves, since those may overwrite what was compared.
                let size = end - start;
                self.output.code[comparison.end as usize..].rotate_right(size as usize);
                let moved = comparison.old_end as usize + 1..=span.start as usize;
                self.offsets[moved].iter_mut().for_each(|offset| *offset += size);
                end = comparison.end + size;
            }
            _ => {}
        }
        self.add_reference(end, how, target);
    }

    fn launchpad(&mut self, trap: u32) {
        let location = self.input.generated.location_at(trap);
        let call = self.deferred.launchpad(location);
        self.writer().launchpad(call, location);
        let end = rules::open_jump(&mut self.output.code);
        self.add_reference(end, Use::Jump, self.output.sequels[&trap]);
    }

    fn throw_bounds(&mut self, trap: u32, next: u32) {
        let (comparison, condition) = self.output.checks[&trap];
        let mut bytes = [0; 16];
        let comparison = &self.output.code[comparison.start as usize..comparison.end as usize];
        bytes[..comparison.len()].copy_from_slice(comparison);
        bounds::pass_operands(&mut self.output.code, Decoded::at(&bytes), condition);
        let location = self.input.generated.location_at(trap);
        self.writer().call(THROW_BOUNDS, Some(location));
        if next == self.input.end {
            self.output.code.extend(TRAP);
        }
    }

    /// Drops any trap after a call. But a return address must lie within its method, so the last stays.
    fn skip_trap(&mut self, offset: u32) -> u32 {
        let end = self.input.skip(offset, TRAP).filter(|&end| end < self.input.end);
        end.inspect(|&end| {
            self.offsets[offset as usize] = self.here();
            self.input.join(offset..end);
        })
        .unwrap_or(offset)
    }

    fn copy_table(&mut self, start: u32) -> u32 {
        self.offsets[start as usize] = self.here();
        let end = self.input.end_of_block(start);
        for entry in (start..end).step_by(FIELD_SIZE as usize) {
            // An entry counts from the start of its table, and a field from its own end.
            self.output.code.extend((entry + FIELD_SIZE - start).to_le_bytes());
            let target = start.wrapping_add(self.input.table_entry(entry));
            self.add_reference(self.here(), Use::Field, target);
        }
        end
    }

    fn add_reference(&mut self, end: u32, how: Use, target: u32) {
        self.output.references.push(Reference { end, how, target });
        self.is_sound &= self.input.enter_at(target);
    }

    fn writer(&mut self) -> CallWriter<'_, 'a> {
        let area = self.deferred.root_area.map_or(0, |area| self.input.generated.offset_of(area));
        let Output { code, machine, .. } = self.output;
        let roots = area.cast_signed() - self.input.frame_size;
        CallWriter { code, machine, additions: &mut self.additions, roots }
    }

    fn here(&self) -> u32 {
        self.output.code.len() as u32
    }
}
