//! One `Const` for each constant, in the entry block.
//!
//! The back end makes a constant anew at each use, so its place costs nothing. Out of the way it
//! leaves blocks empty, and equal constants as one value make equal expressions alike.

use oatmill_ir::{
    ArenaMap, ArenaVec, Block, Constant, Function, Inst, Instruction, Op, Value, arena_map,
};

use crate::shared::{self, Aliases};

/// The first definition of each constant that has been seen.
pub(crate) struct Constants<'a> {
    values: ArenaMap<'a, Constant, Value>,
    gathered: ArenaVec<'a, Inst>,
}

impl<'a> Constants<'a> {
    pub(crate) fn new(function: &Function<'a>) -> Self {
        Self { values: arena_map(function.arena), gathered: ArenaVec::new_in(function.arena) }
    }

    /// The value that is to stand for `result`, which `inst` defines as `constant`.
    pub(crate) fn admit(&mut self, inst: Inst, constant: Constant, result: Value) -> Value {
        *self.values.entry(constant).or_insert_with(|| {
            self.gathered.push(inst);
            result
        })
    }

    /// Drops every `Const`, and starts the entry with those that stand for the rest.
    pub(crate) fn gather(mut self, function: &mut Function<'a>) {
        if self.gathered.is_empty() {
            return;
        }
        for block in shared::blocks(function) {
            if !holds_constant(function, block) {
                continue;
            }
            let mut insts = shared::take_instructions(function, block);
            insts.retain(|&inst| !matches!(function[inst].op, Op::Const(_)));
            function[block].insts = insts;
        }
        self.gathered.extend_from_slice_copy(&function[Block::ENTRY].insts);
        function[Block::ENTRY].insts = self.gathered;
    }
}

/// Gathers the constants, unless only the entry has any.
pub(crate) fn gather_constants(function: &mut Function<'_>) {
    if !function.order[1..].iter().any(|&block| holds_constant(function, block)) {
        return;
    }
    let (mut constants, mut aliases) = (Constants::new(function), Aliases::new(function));
    for inst in shared::instructions(function) {
        if let Instruction { op: Op::Const(constant), result: Some(result), .. } = function[inst] {
            let first = constants.admit(inst, constant, result);
            if first != result {
                aliases.replace(result, first);
            }
        }
    }
    constants.gather(function);
    aliases.apply(function);
}

fn holds_constant(function: &Function<'_>, block: Block) -> bool {
    function.instructions(block).any(|instruction| matches!(instruction.op, Op::Const(_)))
}
