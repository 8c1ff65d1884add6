//! Which tier a method is compiled in. `docs/tiers.md` gives the reasons.

use oatmill_ir::analysis::{Liveness, Traces};
use oatmill_ir::{Function, Program};
use oatmill_oat::Tier;

use crate::options::Level;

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

fn may_be_hot(function: &Function<'_>, program: &dyn Program) -> bool {
    if function.is_hot || program.is_cold(function.method) {
        return function.is_hot;
    }
    !oatmill_backends::runs_once(function)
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
