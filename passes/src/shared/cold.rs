//! Which blocks should run rarely.

use oatmill_ir::analysis::{Cfg, Dominators, Loops};
use oatmill_ir::{Block, Function, Op, Table, Terminator};

/// A side of a branch counts as never taken once the other has been this often.
const MANY_RUNS: u32 = 100;

/// A block is hot if it can be reached without an exception, and left without one, and no profile
/// says otherwise.
pub(crate) fn cold_blocks<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, bool> {
    let (is_doomed, is_shunned) = (doomed_blocks(function, cfg), shunned_blocks(function, cfg));
    if is_doomed[Block::ENTRY] {
        return function.per_block(true);
    }
    unreached_by(function, |_, next| !is_doomed[next] && is_shunned.get(next) != Some(&true))
}

/// The blocks that lie behind the sides that a profile never saw taken. Without any such side the
/// table is empty.
///
/// Nothing compiles a method again if the program moves on, and it may have been compiled in its
/// first loop. So the way out of a loop is spared, and so is the way into one.
pub(crate) fn shunned_blocks<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, bool> {
    let order = cfg.reverse_postorder();
    if order.iter().all(|&block| untaken_side(function, block).is_none()) {
        return Table::new(function.arena);
    }
    // The exits of a cycle with two ways in are not known.
    let dominators = Dominators::new(function, cfg);
    if !dominators.is_reducible(cfg) {
        return Table::new(function.arena);
    }
    let (loops, is_doomed) = (Loops::new(function, cfg, &dominators), doomed_blocks(function, cfg));
    let is_taken = |block, next| untaken_side(function, block) != Some(next);
    let is_unseen = unreached_by(function, is_taken);
    let is_vital = |block, next, leads_on: &Table<'_, Block, bool>| {
        loops.depth_of_edge(cfg, block, next) < loops.depth(block) && !is_doomed[next]
            || is_unseen[next] && (loops.is_header(next) || leads_on[next])
    };
    let mut leads_on = function.per_block(false);
    for &block in order.iter().rev() {
        let mut successors = usual_successors(&function[block].terminator);
        leads_on[block] = successors.any(|next| is_vital(block, next, &leads_on));
    }
    unreached_by(function, |block, next| is_taken(block, next) || is_vital(block, next, &leads_on))
}

/// Where a block's branch has never led, in many runs.
fn untaken_side(function: &Function<'_>, block: Block) -> Option<Block> {
    let Terminator::Branch { if_true, if_false, .. } = function[block].terminator else {
        return None;
    };
    match (if_true.count, if_false.count) {
        _ if if_true.target == if_false.target => None,
        (0, MANY_RUNS..) => Some(if_true.target),
        (MANY_RUNS.., 0) => Some(if_false.target),
        _ => None,
    }
}

/// The blocks that cannot be reached without an exception along the edges that `follows` accepts.
fn unreached_by<'a>(
    function: &Function<'a>,
    follows: impl Fn(Block, Block) -> bool + Copy,
) -> Table<'a, Block, bool> {
    let reached = super::postorder(function, [Block::ENTRY], |block| {
        usual_successors(&function[block].terminator).filter(move |&next| follows(block, next))
    });
    let mut is_unreached = function.per_block(true);
    reached.iter().for_each(|&block| is_unreached[block] = false);
    is_unreached
}

/// The blocks from which every path throws or meets a block that is already cold. A block of a
/// cycle is not among them, since a loop that only an exception ends may well be the hottest.
pub(crate) fn doomed_blocks<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, bool> {
    let mut is_doomed = function.per_block(false);
    for &block in cfg.reverse_postorder().iter().rev() {
        let data = &function[block];
        // A throw inside a try region jumps to the tests of the handlers' classes.
        let picks_handler = function.instructions(block).any(|i| matches!(i.op, Op::Catches(_)));
        is_doomed[block] = data.is_cold
            || picks_handler
            || !matches!(data.terminator, Terminator::Return(_))
                && usual_successors(&data.terminator).all(|next| is_doomed[next]);
    }
    is_doomed
}

/// The successors other than a handler.
fn usual_successors<'a>(terminator: &Terminator<'a>) -> impl Iterator<Item = Block> + use<'a> {
    let count = if matches!(terminator, Terminator::Try { .. }) { 1 } else { usize::MAX };
    terminator.successors().take(count)
}
