//! What several passes need.

mod aliases;
mod lists;
pub(crate) mod phis;

pub(crate) use aliases::Aliases;
pub(crate) use lists::Lists;

use oatmill_ir::{ArenaVec, Block, Function, Inst, Terminator};

/// The function's blocks as they are now, so that it can be changed while they are visited.
pub(crate) fn blocks<'a>(function: &Function<'a>) -> impl Iterator<Item = Block> + use<'a> {
    function.arena.alloc_slice_copy(&function.order).iter().copied()
}

/// Likewise, its instructions.
pub(crate) fn instructions<'a>(function: &Function<'a>) -> impl Iterator<Item = Inst> + use<'a> {
    let mut insts = ArenaVec::with_capacity_in(function.size(), function.arena);
    function.order.iter().for_each(|&block| insts.extend_from_slice_copy(&function[block].insts));
    insts.into_bump_slice().iter().copied()
}

/// Likewise, the instructions of one block.
pub(crate) fn instructions_of<'a>(
    function: &Function<'a>,
    block: Block,
) -> impl Iterator<Item = Inst> + use<'a> {
    function.arena.alloc_slice_copy(&function[block].insts).iter().copied()
}

/// The instruction whose exceptions take the block's handler edge.
pub(crate) fn tried(function: &Function<'_>, block: Block) -> Option<Inst> {
    match function[block].terminator {
        Terminator::Try { inst, .. } => Some(inst),
        _ => None,
    }
}
