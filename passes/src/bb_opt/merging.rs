//! Joins blocks that always run one after the other.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{Function, Terminator};

use super::selects;
use crate::shared::{self, Aliases};

/// Turns small diamonds into selects, and appends each block to a sole predecessor that jumps to it.
pub(super) fn merge_blocks(function: &mut Function<'_>) {
    let cfg = Cfg::new(function);
    let mut entrances = function.per_block(0);
    for &block in cfg.reverse_postorder() {
        entrances[block] = cfg.predecessors(block).len();
    }
    // Inner diamonds go first, so that they can become the arms of outer ones.
    for &block in cfg.reverse_postorder().iter().rev() {
        selects::convert(function, &mut entrances, block);
    }
    // The head of a chain goes first, so that no instruction is moved twice.
    let mut aliases = Aliases::new(function);
    for &block in cfg.reverse_postorder() {
        while let Terminator::Goto(edge) = function[block].terminator
            && entrances[edge.target] == 1
        {
            let next = edge.target;
            let params = function[next].params.iter();
            params.zip(edge.args).for_each(|(&param, &arg)| aliases.replace(param, arg));
            let insts = shared::take_instructions(function, next);
            function[block].insts.extend_from_slice_copy(&insts);
            function[block].terminator =
                std::mem::replace(&mut function[next].terminator, Terminator::Unreachable);
        }
    }
    function.sweep();
    aliases.apply(function);
}
