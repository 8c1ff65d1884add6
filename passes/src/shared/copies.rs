//! Copies of blocks. A copy assigns the same values as its original, so SSA must be restored afterwards.

use oatmill_ir::{Block, Edge, Function, Instruction, Terminator};

/// The copies' edges lead where the originals' do.
pub(crate) fn copy_blocks<'a>(function: &mut Function<'a>, blocks: &[Block]) -> &'a [Block] {
    function.arena.alloc_slice_fill_iter(blocks.iter().map(|&block| {
        let (copy, mut data) = (function.add_block(), function[block].clone());
        for inst in &mut data.insts {
            let Instruction { op, args, result, position } = function[*inst];
            *inst = function.add_inst(op, args, result, position);
        }
        if let (Terminator::Try { inst, .. }, Some(&last)) =
            (&mut data.terminator, data.insts.last())
        {
            *inst = last;
        }
        function[copy] = data;
        copy
    }))
}

/// The same, but an edge between two of the blocks leads from copy to copy.
pub(crate) fn copy_region<'a>(function: &mut Function<'a>, blocks: &[Block]) -> &'a [Block] {
    let copies = copy_blocks(function, blocks);
    copies.iter().for_each(|&copy| redirect(function, copy, blocks, copies));
    copies
}

/// Makes each edge from `source` to one of `old` lead to its counterpart in `new`.
pub(crate) fn redirect(function: &mut Function<'_>, source: Block, old: &[Block], new: &[Block]) {
    let arena = function.arena;
    function[source].terminator.map_edges(arena, |edge| {
        let place = old.iter().position(|&block| block == edge.target);
        Edge { target: place.map_or(edge.target, |place| new[place]), ..edge }
    });
}
