//! Completes Cranelift's code for x86-64, and makes it shorter.
//!
//! Cranelift lacks the mode of addressing that scales a reference, and gives every jump four bytes for
//! its distance. So its code is read once more: [`accesses`] are scaled, late [`calls`] are written, the
//! [`rules`] replace runs of other instructions, near jumps are shortened, and tight [`loops`] are aligned.

mod accesses;
mod bounds;
mod calls;
mod decoded;
mod input;
mod loops;
mod rewriter;
mod rules;

use oatmill_ir::{Arena, ArenaVec};
use oatmill_model::Isa;
use oatmill_oat::x86::BREAKPOINT;

use self::calls::Additions;
use self::input::Input;
use self::rewriter::{Output, Reference, Rewriter};
use crate::generated::Generated;
use crate::jumps::{Jumps, Use};
use crate::late::Deferred;
use crate::stages::{self, ASSEMBLE};

/// What one worker keeps from method to method.
#[derive(Default)]
pub(super) struct Peephole {
    output: Output,
    jumps: Jumps,
}

/// A function's final code, and where the offsets that Cranelift reports have gone.
pub(crate) struct Shortened<'s, 'a> {
    pub(crate) code: &'s [u8],
    /// What the method's address must be a multiple of.
    pub(crate) alignment: u32,
    pub(crate) additions: Additions<'a>,
    /// By an old offset the one after the rules, and the jumps that have moved that again.
    moves: Option<(&'s [u32], &'s Jumps)>,
}

impl Shortened<'_, '_> {
    /// The offset is that of an instruction, or of a relocation's field.
    pub(crate) fn moved(&self, offset: u32) -> u32 {
        self.moves.map_or(offset, |(offsets, jumps)| jumps.moved(offsets[offset as usize]))
    }

    /// The offset is the end of an instruction.
    pub(crate) fn moved_end(&self, offset: u32) -> u32 {
        self.moves.map_or(offset, |(offsets, jumps)| jumps.moved_end(offsets[offset as usize]))
    }
}

impl Peephole {
    /// The code is to `start` so far into its method. That of any other instruction set stays as it is.
    pub(super) fn run<'s, 'a: 's>(
        &'s mut self,
        arena: &'a Arena,
        isa: Isa,
        generated: &'s Generated,
        deferred: Deferred<'a>,
        start: u32,
    ) -> Shortened<'s, 'a> {
        let (old, alignment) = (&generated.code, generated.alignment);
        if isa != Isa::X86_64 {
            return Shortened {
                code: old,
                alignment,
                additions: Additions::new(arena),
                moves: None,
            };
        }
        let _stage = stages::enter(&ASSEMBLE);
        let mut input = Input::new(arena, generated);
        let offsets = arena.alloc_slice_fill_copy(input.end as usize + 1, 0);
        let Self { output, jumps } = self;
        let mut additions = loop {
            if let Some(it) = Rewriter::run(arena, (&mut input, deferred), (output, offsets)) {
                break it;
            }
        };

        let Output { code, references, .. } = output;
        jumps.clear();
        let mut constants = ArenaVec::new_in(arena);
        for &Reference { end, how, target } in &*references {
            let label = jumps.label();
            jumps.add_use(end, how, label);
            if how == Use::Field && target >= input.end {
                constants.push((label, target));
                continue;
            }
            let target = offsets[target as usize];
            jumps.bind(label, target);
            if how != Use::Field
                && target < end
                && loops::is_tight(&code[target as usize..end as usize])
            {
                jumps.add_loop(target);
            }
        }
        jumps.lay_out(code, start);
        if let Some(first) = constants.iter().map(|&(_, target)| target).min() {
            // They move by a multiple of the alignment.
            let gap = first.wrapping_sub(code.len() as u32) % alignment;
            code.resize(code.len() + gap as usize, BREAKPOINT);
            for &(label, target) in &constants {
                jumps.bind(label, code.len() as u32 + (target - first));
            }
            code.extend_from_slice(&old[first as usize..]);
        }
        jumps.resolve(code);
        let holes = additions.relocations.iter_mut().map(|((offset, _), _)| offset);
        for offset in holes.chain(additions.sites.iter_mut().map(|(offset, ..)| offset)) {
            *offset = jumps.moved(*offset);
        }
        let alignment = alignment.max(jumps.alignment());
        Shortened { code, alignment, additions, moves: Some((offsets, jumps)) }
    }
}
