//! Marks what runs rarely, turns branches so that the likely side falls through, and orders blocks.
//!
//! Cranelift keeps only the first two: it emits reverse postorder, with cold blocks last.

use oatmill_ir::analysis::{Cfg, Loops};
use oatmill_ir::{ArenaVec, Block, Edge, Function, Program, Terminator};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{counted, done};
use crate::shared;

static BLOCKS_COLD: Counter = done("blocks_cold");
static BRANCHES_TURNED: Counter = done("branches_turned");

/// Moves throwing paths, handlers and untaken sides out of line, and keeps each loop together.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if let Terminator::Return(_) = function[Block::ENTRY].terminator {
        return;
    }
    let cfg = Cfg::new(function);
    let is_cold = shared::cold_blocks(function, &cfg);
    cfg.reverse_postorder().iter().for_each(|&block| function[block].is_cold = is_cold[block]);
    let loops = Loops::find(function, &cfg);
    let blocks = || cfg.reverse_postorder().iter();
    let turned = blocks().filter(|&&block| orient_branch(function, &cfg, &loops, block)).count();
    let cold = blocks().filter(|&&block| is_cold[block]).count();
    remark!(BLOCKS_COLD += cold, "moved {} out of line", counted(cold, "cold block"));
    remark!(
        BRANCHES_TURNED += turned,
        "turned {} to fall to the likely side",
        counted(turned, "test")
    );
    order_blocks(function, &loops);
}

/// Makes `if_false` the side that is hot, or else the one that was taken more often, or else the
/// one that leaves fewer loops. Says whether that turned the branch.
fn orient_branch(
    function: &mut Function<'_>,
    cfg: &Cfg<'_>,
    loops: &Loops<'_>,
    block: Block,
) -> bool {
    let Terminator::Branch { condition, args, if_true, if_false } = function[block].terminator
    else {
        return false;
    };
    let likelihood = |Edge { target, count, .. }| {
        (!function[target].is_cold, count, loops.depth_of_edge(cfg, block, target))
    };
    let turns = likelihood(if_true) > likelihood(if_false);
    if turns {
        let condition = condition.negated(function.kind(args[0]));
        function[block].terminator =
            Terminator::Branch { condition, args, if_true: if_false, if_false: if_true };
    }
    turns
}

/// Reverse postorder with the likely side first, but each loop in one piece and cold blocks last.
fn order_blocks(function: &mut Function<'_>, loops: &Loops<'_>) {
    let arena = function.arena;
    // The successor that the search takes last comes first in the order.
    let postorder = shared::postorder(function, [Block::ENTRY], |block| {
        let terminator = &function[block].terminator;
        let mut successors = ArenaVec::from_iter_in(terminator.successors(), arena);
        if !matches!(terminator, Terminator::Branch { .. }) {
            successors.reverse();
        }
        successors.into_iter()
    });
    // Each loop takes a run of places, and the entry stands for the whole function.
    let owner = |block| loops.enclosing(block).unwrap_or(Block::ENTRY);
    let inner_blocks = &postorder[..postorder.len() - 1];
    let mut sizes = function.per_block(1);
    for &block in inner_blocks {
        sizes[owner(block)] += sizes[block];
    }
    let mut order = oatmill_ir::filled(arena, postorder.len(), Block::ENTRY);
    let mut next_places = function.per_block(1);
    for &block in inner_blocks.iter().rev() {
        let place = next_places[owner(block)];
        order[place] = block;
        next_places[block] = place + 1;
        next_places[owner(block)] += sizes[block];
    }
    let blocks = |is_cold| {
        let function = &*function;
        order[1..].iter().filter(move |&&block| function[block].is_cold == is_cold)
    };
    let sorted = order[..1].iter().chain(blocks(false)).chain(blocks(true));
    function.order = ArenaVec::from_iter_in(sorted.copied(), arena);
}
