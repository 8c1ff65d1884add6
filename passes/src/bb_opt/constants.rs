//! One `Const` for each constant, in the entry block.
//!
//! The back end makes a constant anew at each use, so its place costs nothing. Out of the way it
//! leaves blocks empty, and equal constants as one value make equal expressions alike.

use oatmill_ir::{ArenaVec, Block, Function, Op, arena_map};

use crate::shared::{self, Aliases};

/// Returns the replacements that are still to be made.
pub(super) fn gather<'a>(function: &mut Function<'a>) -> Aliases<'a> {
    let mut aliases = Aliases::new(function);
    let mut values = arena_map(function.arena);
    let mut gathered = ArenaVec::new_in(function.arena);
    for block in shared::blocks(function) {
        let mut insts = shared::take_instructions(function, block);
        insts.retain(|&inst| {
            let (Op::Const(constant), Some(result)) = (function[inst].op, function[inst].result)
            else {
                return true;
            };
            match *values.entry(constant).or_insert(result) {
                first if first == result => gathered.push(inst),
                first => aliases.replace(result, first),
            }
            false
        });
        function[block].insts = insts;
    }
    gathered.extend_from_slice_copy(&function[Block::ENTRY].insts);
    function[Block::ENTRY].insts = gathered;
    aliases
}
