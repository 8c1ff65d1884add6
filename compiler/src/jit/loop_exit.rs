//! Where a loop's code hands its frame back to the interpreter.
//!
//! A loop that has never run has no profile, and its classes may not be loaded. Its code would be
//! poor for good, so it is left to become hot by itself.

use oatmill_ir::{
    ArenaVec, Block, BranchCounts, Constant, Function, Op, Position, Table, Terminator, Value,
};
use oatmill_model::{Helper, Kind};

/// A header at which the interpreter goes on.
#[derive(Debug)]
pub struct LoopExit {
    /// Its block, as the front end built it.
    pub header: Block,
    /// The registers that are kept for it. The exit's own index is kept after them.
    pub values: Vec<Value>,
}

/// The blocks that the interpreter has been seen to reach from `start`, without an exception.
pub(super) fn seen_from<'a>(
    function: &Function<'a>,
    start: Block,
    branches: &[BranchCounts],
) -> Table<'a, Block, bool> {
    let mut is_seen = function.per_block(false);
    let mut pending = ArenaVec::from_iter_in([start], function.arena);
    while let Some(block) = pending.pop() {
        if is_seen[block] {
            continue;
        }
        match function[block].terminator {
            Terminator::Branch { if_true, if_false, .. } => {
                let Ok(place) = branches.binary_search_by_key(&block, |it| it.block) else {
                    continue;
                };
                pending.extend((branches[place].if_true > 0).then_some(if_true.target));
                pending.extend((branches[place].if_false > 0).then_some(if_false.target));
            }
            Terminator::Try { normal, .. } => pending.push(normal.target),
            end => pending.extend(end.successors()),
        }
        is_seen[block] = true;
    }
    is_seen
}

/// The first headers that are not seen, on each way from `start`.
pub(super) fn unseen_headers(
    function: &Function<'_>,
    start: Block,
    is_seen: &Table<'_, Block, bool>,
) -> Vec<Block> {
    let mut is_reached = function.per_block(false);
    is_reached[start] = true;
    let mut pending =
        ArenaVec::from_iter_in(function[start].terminator.successors(), function.arena);
    let mut headers = Vec::new();
    while let Some(block) = pending.pop() {
        let polls = function.instructions(block).next().is_some_and(|it| it.op == Op::SuspendCheck);
        match std::mem::replace(&mut is_reached[block], true) {
            true => {}
            false if polls && !is_seen[block] => headers.push(block),
            false => pending.extend(function[block].terminator.successors()),
        }
    }
    headers
}

/// Makes an exit's block keep its registers and return. There is no safepoint in between.
pub(super) fn cut(function: &mut Function<'_>, exit: &LoopExit, index: usize) {
    let block = exit.header;
    function[block].insts.clear();
    let index = constant(function, block, Constant::Int(index as i32));
    for &value in exit.values.iter().chain([&index]) {
        let helper = match function.kind(value) {
            Kind::Int => Helper::KeepInt,
            Kind::Long => Helper::KeepLong,
            Kind::Float => Helper::KeepFloat,
            Kind::Double => Helper::KeepDouble,
            Kind::Ref => Helper::KeepReference,
        };
        function.append(block, Op::Leaf(helper), &[value], None, Position(0));
    }
    let result = function.method.ty.result().map(|ty| Constant::zero(ty.kind()));
    let result = result.map(|zero| constant(function, block, zero));
    function[block].terminator = Terminator::Return(result);
}

fn constant(function: &mut Function<'_>, block: Block, constant: Constant) -> Value {
    let value = function.add_value(constant.kind());
    function.append(block, Op::Const(constant), &[], Some(value), Position(0));
    value
}
