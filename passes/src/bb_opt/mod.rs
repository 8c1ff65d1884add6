//! Removes every instruction, phi and block that is not needed.

mod dead_code;
mod merging;
mod selects;
mod threading;

use oatmill_ir::{Block, Function, Instruction, Op, Program};

use crate::shared::{self, Aliases, Constants};

/// Jump threading, selects, block merging and dead code.
pub fn bb_opt<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    gather_constants(function);
    dead_code::remove(function);
    if function.order.len() == 1 {
        return;
    }
    // Threading passes only through empty blocks, so it comes after all that empties them. It comes
    // before selects, which would hide from it the constants that reach a branch.
    let is_rerouted = threading::thread_jumps(function);
    merging::merge_blocks(function);
    if is_rerouted {
        dead_code::remove(function);
    }
}

/// Has nothing to do after `GVN`.
fn gather_constants(function: &mut Function<'_>) {
    let holds_constant =
        |&block: &Block| function.instructions(block).any(|it| matches!(it.op, Op::Const(_)));
    if !function.order[1..].iter().any(holds_constant) {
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
