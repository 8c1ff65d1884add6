//! Which tier a method is compiled in. `docs/tiers.md` gives the reasons.

use oatmill_ir::analysis::{Liveness, Traces};
use oatmill_ir::{Block, Function, Op, Program};
use oatmill_model::ClassName;
use oatmill_oat::Tier;

use crate::options::Level;

const UNSAFE: ClassName<'_> = ClassName::plain("jdk/internal/misc/Unsafe");
/// A method without a loop computes, and may be the body of one, if it has so many operations.
const MIN_ARITHMETIC: usize = 8;
/// Only generated code has more instructions, and the optimiser would spend a tenth of a second.
const MAX_SIZE: usize = 20_000;
/// The optimiser takes no method in which more values than this cross edges, unless that is few
/// for its size.
const MAX_CROSSINGS: usize = 50_000;
const MAX_CROSSINGS_PER_INSTRUCTION: usize = 32;

/// For a function over registers that has been through `Resolve`, and is not trivial.
pub(crate) fn choose(level: Level, function: &Function<'_>, program: &dyn Program) -> Tier {
    let is_worth_it = match level {
        Level::Quick => false,
        Level::Default => may_be_hot(function, program),
        Level::Full => true,
    };
    if is_worth_it && is_within_budget(function) { Tier::Optimized } else { Tier::Baseline }
}

/// Whether it loops, recurs, computes, or makes atomic accesses. The rest is mostly calls, which
/// cost the same in either tier.
fn may_be_hot(function: &Function<'_>, program: &dyn Program) -> bool {
    if function.is_hot || program.is_cold(function.method) {
        return function.is_hot;
    }
    if oatmill_backends::runs_once(function) || function.size() > MAX_SIZE {
        return false;
    }
    let (mut arithmetic, mut calls) = (0, 0);
    // Only what runs without an exception counts, which leaves out the cycle that a handler makes by
    // covering itself. In this order, a loop is reached before its body is.
    let mut is_reached = function.per_block(false);
    is_reached[Block::ENTRY] = true;
    for &block in &function.order {
        if !is_reached[block] || Traces::is_cold(function, block) {
            continue;
        }
        for instruction in function.instructions(block) {
            match instruction.op {
                Op::Binary(_) | Op::ArrayLoad(_) => arithmetic += 1,
                Op::CallVariable(..) => return true,
                Op::Call(callee, _) => {
                    if callee.reference.class == UNSAFE || callee.reference == function.method {
                        return true;
                    }
                    calls += 1;
                }
                _ => {}
            }
        }
        let end = &function[block].terminator;
        for next in end.successors().filter(|&next| Some(next) != end.handler()) {
            is_reached[next] = true;
            // Every cycle has one.
            if function.instructions(next).next().is_some_and(|it| it.op == Op::SuspendCheck) {
                return true;
            }
        }
    }
    arithmetic >= MIN_ARITHMETIC.max(calls)
}

/// Phis, and the allocation of registers, cost by the values that are live across each edge. That
/// can grow as the square of a method's size.
fn is_within_budget(function: &Function<'_>) -> bool {
    let edges = || function.order.iter().flat_map(|&block| function[block].terminator.successors());
    if edges().count() * function.value_count() <= MAX_CROSSINGS {
        return true;
    }
    let liveness = Liveness::new(function, &Traces::new(function), |_| true);
    let crossings: usize = edges().map(|block| liveness.count(block)).sum();
    crossings <= MAX_CROSSINGS.max(MAX_CROSSINGS_PER_INSTRUCTION * function.size())
}
