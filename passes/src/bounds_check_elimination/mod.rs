//! Removes the bounds checks that cannot fail, and the like tests in a library's own code.

mod constraints;
mod prover;

use std::cmp::Ordering;

use oatmill_ir::analysis::{Cfg, Dominators};
use oatmill_ir::{ArenaVec, Block, Function, Instruction, Op, Program, Terminator};
use oatmill_model::Kind;
use oatmill_timings::Counter;

use self::constraints::Bound;
use self::prover::Prover;
use crate::remark;
use crate::remarks::{done, end_of, missed};
use crate::shared;

static CHECKS_REMOVED: Counter = done("checks_removed");
static BRANCHES_FOLDED: Counter = done("branches_folded");
static CHECKS_KEPT: Counter = missed("checks_kept");

/// Removes each bounds check whose index is proven to be in range, and folds the comparisons that
/// only a throw would follow if they came out the other way.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if !shared::holds(function, |op| matches!(op, Op::BoundsCheck)) {
        return;
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let is_doomed = shared::doomed_blocks(function, &cfg);
    let mut prover = Prover::new(function, &cfg, &dominators);
    let mut needless = ArenaVec::new_in(function.arena);
    let mut decided = ArenaVec::new_in(function.arena);
    for &block in dominators.preorder() {
        let tried = shared::tried(function, block);
        for &inst in &function[block].insts {
            if let Instruction { op: Op::BoundsCheck, args: &[index, length], position, .. } =
                function[inst]
            {
                if prover.is_in_bounds(block, index, length) {
                    remark!(
                        CHECKS_REMOVED,
                        position,
                        "the bounds check goes: the index is in range"
                    );
                    needless.push(inst);
                    continue;
                }
                remark!(
                    CHECKS_KEPT,
                    position,
                    "the bounds check stays: {}",
                    prover.doubt(block, index, length)
                );
            }
            if tried != Some(inst) {
                prover.constraints.learn_from(block, &function[inst]);
            }
        }
        if let Terminator::Branch { if_true, if_false, .. } = function[block].terminator
            && is_doomed[if_true.target] != is_doomed[if_false.target]
            && must_take(function, &mut prover, block, is_doomed[if_false.target])
        {
            remark!(
                BRANCHES_FOLDED,
                end_of(function, block),
                "the range test goes: it always passes"
            );
            decided.push((block, is_doomed[if_false.target]));
        }
    }
    if needless.is_empty() && decided.is_empty() {
        return;
    }
    needless.iter().for_each(|&inst| function.remove(inst));
    decided.iter().for_each(|&(block, side)| shared::fold_branch(function, block, side));
    function.sweep();
}

/// Whether the branch that ends `block` is proven to take this side.
fn must_take(
    function: &Function<'_>,
    prover: &mut Prover<'_, '_>,
    block: Block,
    side: bool,
) -> bool {
    let Terminator::Branch { condition, args: [left, right], .. } = function[block].terminator
    else {
        return false;
    };
    let holds = if side { condition } else { condition.negated(Kind::Int) };
    let is_order = holds.holds(Some(Ordering::Less)) != holds.holds(Some(Ordering::Greater));
    function.kind(left) == Kind::Int
        && is_order
        && Bound::implied_by(holds, right).all(|bound| prover.proves(block, left, bound))
}
