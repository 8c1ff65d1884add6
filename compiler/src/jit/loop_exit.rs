//! Where a loop's code hands its frame back to the interpreter.
//!
//! A loop that has never run has no profile, and its classes may not be loaded. Its code would be
//! poor for good, so it is left to become hot by itself.

use oatmill_ir::{ArenaVec, Block, BranchCounts, Function, Op, Table, Terminator};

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
