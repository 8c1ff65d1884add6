//! Whether a monitor can go. No other thread can want it, but to release it unheld must still throw.

use oatmill_ir::{ArenaVec, Block, Function, Op, Terminator, Value};

/// Deeper nesting counts as this, so that a block is visited only so often.
const MAX_DEPTH: u8 = 4;

/// Whether the monitor of an allocation's result is held at each `MonitorExit`, on every path.
pub(super) fn are_held_when_released(function: &Function<'_>, object: Value) -> bool {
    let mut least_depths = function.per_block(u8::MAX);
    let mut pending = ArenaVec::from_iter_in([(Block::ENTRY, 0)], function.arena);
    while let Some((block, mut depth)) = pending.pop() {
        if depth >= least_depths[block] {
            continue;
        }
        least_depths[block] = depth;
        let mut may_throw = true;
        for instruction in function.instructions(block) {
            may_throw = instruction.args != [object];
            depth = match instruction.op {
                _ if instruction.result == Some(object) => 0,
                Op::MonitorEnter if !may_throw => MAX_DEPTH.min(depth + 1),
                Op::MonitorExit if !may_throw && depth == 0 => return false,
                Op::MonitorExit if !may_throw => depth - 1,
                _ => depth,
            };
        }
        match function[block].terminator {
            Terminator::Try { normal, .. } if !may_throw => pending.push((normal.target, depth)),
            ref terminator => pending.extend(terminator.successors().map(|next| (next, depth))),
        }
    }
    true
}
