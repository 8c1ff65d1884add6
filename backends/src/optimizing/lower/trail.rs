//! Which part of our IR each Cranelift instruction and value stands for, kept only for a listing.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir as clif;
use oatmill_ir::Value;

use super::Lowering;
use crate::Part;

#[derive(Default)]
pub(crate) struct Trail {
    /// Each part, after the number of Cranelift instructions that there were when its turn came.
    turns: Vec<(usize, Part)>,
    /// Cranelift's values, each with one of ours that it holds.
    pub(crate) values: Vec<(clif::Value, Value)>,
}

impl Trail {
    /// The part for which `inst` was made.
    pub(crate) fn part_of(&self, inst: clif::Inst) -> Option<Part> {
        let begun = self.turns.partition_point(|&(count, _)| count <= inst.index());
        self.turns[..begun].last().map(|&(_, part)| part)
    }
}

impl Lowering<'_, '_> {
    /// Says that what is emitted next is for `part`.
    pub(super) fn note_part(&mut self, part: Part) {
        if let Some(trail) = &mut self.trail {
            trail.turns.push((self.emit.dfg().num_insts(), part));
        }
    }

    /// Says that `lowered` holds `value`, and gives it back.
    pub(super) fn note_value(&mut self, value: Value, lowered: clif::Value) -> clif::Value {
        if let Some(trail) = &mut self.trail {
            trail.values.push((lowered, value));
        }
        lowered
    }
}
