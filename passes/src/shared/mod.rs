//! What several passes need.

mod aliases;
pub(crate) mod arithmetic;
mod cold;
mod constants;
pub(crate) mod copies;
pub(crate) mod counted_loops;
pub(crate) mod inner_loops;
mod lists;
pub(crate) mod memory;
pub(crate) mod phis;
pub(crate) mod proofs;
mod ranges;
pub(crate) mod threading;

pub(crate) use aliases::Aliases;
pub(crate) use cold::{cold_blocks, doomed_blocks, shunned_blocks};
pub(crate) use constants::{Constants, gather_constants};
pub(crate) use lists::Lists;
pub(crate) use ranges::Range;

use oatmill_ir::{
    Arena, ArenaVec, Block, Edge, Function, Inst, Instruction, Literal, Op, Program, Terminator,
    Value,
};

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

/// If `end` tries `inst`, makes it a jump and returns the handler edge, for what replaces `inst`.
pub(crate) fn take_handler<'a>(end: &mut Terminator<'a>, inst: Inst) -> Option<Edge<'a>> {
    match *end {
        Terminator::Try { inst: tried, normal, handler } if tried == inst => {
            *end = Terminator::Goto(normal);
            Some(handler)
        }
        _ => None,
    }
}

/// The edge that a branch takes when its test comes out so.
pub(crate) fn side<'a>(terminator: &Terminator<'a>, holds: bool) -> Option<Edge<'a>> {
    match *terminator {
        Terminator::Branch { if_true, if_false, .. } => {
            Some(if holds { if_true } else { if_false })
        }
        _ => None,
    }
}

/// Ends a block with a jump to one side of its branch.
pub(crate) fn fold_branch(function: &mut Function<'_>, block: Block, holds: bool) {
    if let Some(edge) = side(&function[block].terminator, holds) {
        function[block].terminator = Terminator::Goto(edge);
    }
}

/// The blocks that `successors` leads to from `roots`, each after its successors except in cycles.
pub(crate) fn postorder<'a, Successors: Iterator<Item = Block>>(
    function: &Function<'a>,
    roots: impl IntoIterator<Item = Block>,
    successors: impl Fn(Block) -> Successors,
) -> &'a [Block] {
    let mut order = ArenaVec::with_capacity_in(function.order.len(), function.arena);
    let mut is_seen = function.per_block(false);
    let mut path: ArenaVec<'_, (Block, Successors)> = ArenaVec::new_in(function.arena);
    let mut roots = roots.into_iter();
    loop {
        match path.last_mut().map_or_else(|| roots.next(), |(_, rest)| rest.next()) {
            Some(next) if std::mem::replace(&mut is_seen[next], true) => {}
            Some(next) => path.push((next, successors(next))),
            None => match path.pop() {
                Some((finished, _)) => order.push(finished),
                None => return order.into_bump_slice(),
            },
        }
    }
}

/// Empties a block.
pub(crate) fn take_instructions<'a>(
    function: &mut Function<'a>,
    block: Block,
) -> ArenaVec<'a, Inst> {
    let empty = ArenaVec::new_in(function.arena);
    std::mem::replace(&mut function[block].insts, empty)
}

/// Whether any instruction's operation is one that `is_wanted` accepts.
pub(crate) fn holds(function: &Function<'_>, is_wanted: impl Fn(&Op<'_>) -> bool) -> bool {
    let mut blocks = function.order.iter();
    blocks.any(|&block| function.instructions(block).any(|instruction| is_wanted(&instruction.op)))
}

/// An instruction's result, if it is a literal or a read of one that the running program can foresee.
#[inline]
pub(crate) fn evaluate<'a>(
    function: &Function<'_>,
    program: &'a dyn Program,
    instruction: &Instruction<'a>,
    mut literal: impl FnMut(Value) -> Option<Literal<'a>>,
) -> Option<Literal<'a>> {
    let ask = |args: &[Literal<'a>]| program.evaluate(function, instruction, args);
    match (instruction.op, instruction.args) {
        (Op::Mirror(_) | Op::String(_), _) => ask(&[]),
        (Op::Get(_) | Op::ArrayLength | Op::Intrinsic(_), &[object]) => {
            ask(&[literal(object).filter(|it| matches!(it, Literal::Object(_)))?])
        }
        (Op::ArrayLoad(_), &[array, index]) => ask(&[literal(array)?, literal(index)?]),
        (op, _) => Literal::of(op),
    }
}

/// Whether a block ends in a test that always fails, and so is left to the interpreter.
pub(crate) fn is_trap(function: &Function<'_>, block: Block) -> bool {
    function[block].terminator == Terminator::Unreachable
        && function.instructions(block).next_back().is_some_and(|it| matches!(it.op, Op::Assume(_)))
}

/// Whether exceptions lead to it.
pub(crate) fn is_handler(function: &Function<'_>, block: Block) -> bool {
    function.instructions(block).next().is_some_and(|first| matches!(first.op, Op::Catch))
}

/// `list` and then `more`.
pub(crate) fn extended<'a>(
    arena: &'a Arena,
    list: &[Value],
    more: impl IntoIterator<Item = Value>,
) -> &'a [Value] {
    ArenaVec::from_iter_in(list.iter().copied().chain(more), arena).into_bump_slice()
}

/// Makes a block's branch go one way.
pub(crate) fn decide(function: &mut Function<'_>, block: Block, outcome: bool) {
    let Terminator::Branch { if_true, if_false, .. } = function[block].terminator else {
        unreachable!("{block:?} does not branch")
    };
    function[block].terminator = Terminator::Goto(if outcome { if_true } else { if_false });
}
