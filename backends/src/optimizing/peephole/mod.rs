//! Completes Cranelift's code for x86-64, and makes it shorter.
//!
//! Cranelift lacks the mode of addressing that scales a reference, and gives every jump four bytes for
//! its distance. So its code is read once more: [`pseudo`] instructions are expanded, the [`rules`]
//! replace runs of others, and near jumps are shortened.

mod decoded;
mod input;
mod pseudo;
mod rules;

use cranelift_codegen::CompiledCode;
use oatmill_ir::{Arena, ArenaVec};
use oatmill_model::Isa;

use self::input::{Input, TRAP};
use crate::jumps::{Jumps, Use};
use crate::stages::{self, ASSEMBLE};

const FIELD_SIZE: u32 = 4;
const BREAKPOINT: u8 = 0xcc;

/// What one worker keeps from method to method.
#[derive(Default)]
pub(super) struct Peephole {
    code: Vec<u8>,
    references: Vec<Reference>,
    jumps: Jumps,
}

/// A function's final code, and where the offsets that Cranelift reports have gone.
pub(crate) struct Shortened<'s> {
    pub(crate) code: &'s [u8],
    /// By an old offset the one after the rules, and the jumps that have moved that again.
    moves: Option<(&'s [u32], &'s Jumps)>,
}

impl Shortened<'_> {
    /// The offset is that of an instruction, or of a relocation's field.
    pub(crate) fn moved(&self, offset: u32) -> u32 {
        self.moves.map_or(offset, |(offsets, jumps)| jumps.moved(offsets[offset as usize]))
    }
}

/// A field in the new code that is to lead to an offset of the old.
#[derive(Clone, Copy)]
struct Reference {
    end: u32,
    how: Use,
    target: u32,
}

impl Peephole {
    /// The code of any other instruction set stays as it is.
    pub(super) fn run<'s>(
        &'s mut self,
        arena: &'s Arena,
        isa: Isa,
        compiled: &'s CompiledCode,
    ) -> Shortened<'s> {
        let (buffer, old) = (&compiled.buffer, compiled.buffer.data());
        if isa != Isa::X86_64 {
            return Shortened { code: old, moves: None };
        }
        let _stage = stages::enter(&ASSEMBLE);
        let mut input = Input::new(arena, compiled);
        let offsets = arena.alloc_slice_fill_copy(input.end as usize + 1, 0);
        // A jump that leads back into a run is seen too late, and then known the second time.
        while !self.rewrite(&mut input, offsets) {}

        self.jumps.clear();
        let mut constants = ArenaVec::new_in(arena);
        for &Reference { end, how, target } in &self.references {
            let label = self.jumps.label();
            self.jumps.add_use(end, how, label);
            match how == Use::Field && target >= input.end {
                true => constants.push((label, target)),
                false => self.jumps.bind(label, offsets[target as usize]),
            }
        }
        self.jumps.shorten(&mut self.code);
        if let Some(first) = constants.iter().map(|&(_, target)| target).min() {
            // They move by a multiple of the alignment.
            let gap = first.wrapping_sub(self.code.len() as u32) % buffer.alignment;
            self.code.resize(self.code.len() + gap as usize, BREAKPOINT);
            for &(label, target) in &constants {
                self.jumps.bind(label, self.code.len() as u32 + (target - first));
            }
            self.code.extend_from_slice(&old[first as usize..]);
        }
        self.jumps.resolve(&mut self.code);
        Shortened { code: &self.code, moves: Some((offsets, &self.jumps)) }
    }

    /// Writes the code that the rules make, and notes each instruction's offset there. Returns whether
    /// every run is entered only at its start.
    fn rewrite(&mut self, input: &mut Input<'_>, offsets: &mut [u32]) -> bool {
        let Self { code, references, .. } = self;
        code.clear();
        references.clear();
        input.rewind();
        let (mut offset, mut is_sound) = (0, true);
        while offset < input.end {
            let (first, start) = (input.take(offset), code.len() as u32);
            let mut next = offset + first.length();
            offsets[offset as usize] = start;
            if let Some(kind) = input.take_pseudo(next) {
                pseudo::expand(code, first, kind);
            } else if let Some((how, distance)) = first.local_reference() {
                let (end, target) =
                    (rules::open_reference(code, first, how), next.wrapping_add_signed(distance));
                references.push(Reference { end, how, target });
                is_sound &= input.enter_at(target);
            } else if let Some(end) = rules::apply(code, first, input, next) {
                offsets[next as usize..end as usize].fill(start);
                input.join(next..end);
                next = end;
            }
            if first.has_relocation {
                offsets[(offset + first.length() - FIELD_SIZE) as usize] =
                    code.len() as u32 - FIELD_SIZE;
            }
            offset = next;
            // A return address must lie within its method, so the last trap stays.
            if first.is_call()
                && let Some(end) = input.skip(next, TRAP).filter(|&it| it < input.end)
            {
                offsets[next as usize] = code.len() as u32;
                input.join(next..end);
                offset = end;
            } else if first.jumps_by_table() {
                offsets[next as usize] = code.len() as u32;
                offset = input.end_of_block(next);
                for entry in (next..offset).step_by(FIELD_SIZE as usize) {
                    // An entry counts from the start of its table, and a field from its own end.
                    code.extend((entry + FIELD_SIZE - next).to_le_bytes());
                    let (end, target) = (code.len() as u32, next.wrapping_add(input.field(entry)));
                    references.push(Reference { end, how: Use::Field, target });
                    is_sound &= input.enter_at(target);
                }
            }
        }
        assert!(offset == input.end && input.is_exhausted(), "the code was misread");
        offsets[input.end as usize] = code.len() as u32;
        is_sound
    }
}
