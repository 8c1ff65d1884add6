//! Tidies the graph that inlining and folding leave, before the passes that analyse it.
//!
//! An inlined predicate sets a flag that its caller then tests. With the flag gone, the predicate's
//! own comparison guards what follows, and ends the loop that it is the condition of.

use oatmill_ir::{Block, Function, Op, Program, Terminator};

use crate::shared::{self, threading};

/// Joins straight-line blocks, and sends edges past the tests that their constants decide.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if function.order.len() == 1 {
        return;
    }
    threading::join_chains(function);
    if function.order[1..].iter().any(|&block| tests_flag(function, block)) {
        shared::gather_constants(function);
        if threading::thread_jumps(function) {
            threading::join_chains(function);
        }
    }
}

/// Whether a block does nothing but branch on one of its phis.
fn tests_flag(function: &Function<'_>, block: Block) -> bool {
    let data = &function[block];
    matches!(data.terminator, Terminator::Branch { args, .. } if args.iter().any(|it| data.params.contains(it)))
        && function.instructions(block).all(|instruction| matches!(instruction.op, Op::Const(_)))
}
