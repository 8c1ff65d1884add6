//! Which blocks should run rarely.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{Block, Function, Op, Table, Terminator};

/// A block is hot if it can be reached without an exception, and left without one.
pub(crate) fn cold_blocks<'a>(function: &Function<'a>, cfg: &Cfg<'a>) -> Table<'a, Block, bool> {
    let is_doomed = doomed_blocks(function, cfg);
    let roots = (!is_doomed[Block::ENTRY]).then_some(Block::ENTRY);
    let hot = super::postorder(function, roots, |block| {
        usual_successors(&function[block].terminator).filter(|&next| !is_doomed[next])
    });
    let mut is_cold = function.per_block(true);
    hot.iter().for_each(|&block| is_cold[block] = false);
    is_cold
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
