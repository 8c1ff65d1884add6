//! Which tier a method is compiled in. `docs/tiers.md` gives the reasons.

use oatmill_ir::analysis::{Liveness, Traces};
use oatmill_ir::{Block, Function, Op, Program};
use oatmill_model::ClassName;
use oatmill_oat::Tier;
use oatmill_passes::remark;
use oatmill_passes::remarks::{done, missed};
use oatmill_timings::Counter;

use crate::options::Level;

static OPTIMIZED: Counter = done("optimized");
static BASELINE: Counter = missed("baseline");
pub(crate) static TRIVIAL: Counter = done("trivial");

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
    let mut verdict = match level {
        Level::Quick => Err("the level is quick"),
        Level::Default => may_be_hot(function, program),
        Level::Full => Ok("the level is full"),
    };
    if verdict.is_ok() && !is_within_budget(function) {
        verdict = Err("so many of its values cross its edges that optimising would take too long");
    }
    match verdict {
        Ok(reason) => remark!(OPTIMIZED, None, "the method is optimised: {reason}"),
        Err(reason) => remark!(BASELINE, None, "the method gets baseline code: {reason}"),
    }
    verdict.map_or(Tier::Baseline, |_| Tier::Optimized)
}

/// Why it may be, or why it is not. What neither loops, recurs, computes nor makes atomic accesses
/// is mostly calls, which cost the same in either tier.
fn may_be_hot(
    function: &Function<'_>,
    program: &dyn Program,
) -> Result<&'static str, &'static str> {
    if function.is_hot {
        return Ok("the profile calls it hot");
    } else if program.is_cold(function.method) {
        return Err("the profile calls it cold");
    } else if oatmill_backends::runs_once(function) {
        return Err("it runs only once");
    } else if function.size() > MAX_SIZE {
        return Err("it is so large that it must be generated code");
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
                Op::CallVariable(..) => return Ok("it uses a VarHandle"),
                Op::Call(callee, _) if callee.reference.class == UNSAFE => {
                    return Ok("it uses Unsafe");
                }
                Op::Call(callee, _) if callee.reference == function.method => {
                    return Ok("it calls itself");
                }
                Op::Call(..) => calls += 1,
                _ => {}
            }
        }
        let end = &function[block].terminator;
        for next in end.successors().filter(|&next| Some(next) != end.handler()) {
            is_reached[next] = true;
            // Every cycle has one.
            if function.instructions(next).next().is_some_and(|it| it.op == Op::SuspendCheck) {
                return Ok("it has a loop");
            }
        }
    }
    match arithmetic >= MIN_ARITHMETIC.max(calls) {
        true => Ok("it computes more than it calls"),
        false => Err("it has no loop, and computes little"),
    }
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
