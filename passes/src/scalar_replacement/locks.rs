//! Whether a monitor can go. No other thread can want it, but to release it unheld must still throw,
//! and the interpreter must get it if the code deoptimises.

use oatmill_ir::{ArenaVec, Block, Function, Inst, Op, Terminator, Value};

/// Deeper nesting counts as this, so that a block is visited only so often.
const MAX_DEPTH: u8 = 4;

/// Whether the monitor of an allocation's result is held at each `MonitorExit`, on every path.
pub(super) fn are_held_when_released(function: &Function<'_>, object: Value) -> bool {
    walk(function, object, |inst, depth| {
        let instruction = &function[inst];
        depth > 0 || instruction.op != Op::MonitorExit || instruction.args != [object]
    })
}

/// Tells how often the monitor is held at each `assume` that has the object, if that is the same on
/// every path.
pub(super) fn count_at_assumptions(
    function: &Function<'_>,
    object: Value,
    mut note: impl FnMut(Inst, u8),
) -> bool {
    let mut depths = function.per_inst(None);
    walk(function, object, |inst, depth| {
        let instruction = &function[inst];
        let is_wanted =
            matches!(instruction.op, Op::Assume(_)) && instruction.args.contains(&object);
        if is_wanted {
            note(inst, depth);
        }
        depth < MAX_DEPTH && (!is_wanted || *depths[inst].get_or_insert(depth) == depth)
    })
}

/// Whether each instruction passes a test at each depth to which the monitor can be held before it.
fn walk(function: &Function<'_>, object: Value, mut passes: impl FnMut(Inst, u8) -> bool) -> bool {
    let mut seen_depths = function.per_block(0_u8);
    let mut pending = ArenaVec::from_iter_in([(Block::ENTRY, 0)], function.arena);
    while let Some((block, mut depth)) = pending.pop() {
        if seen_depths[block] & 1 << depth != 0 {
            continue;
        }
        seen_depths[block] |= 1 << depth;
        let mut may_throw = true;
        for &inst in &function[block].insts {
            if !passes(inst, depth) {
                return false;
            }
            let instruction = &function[inst];
            may_throw = instruction.args != [object];
            depth = match instruction.op {
                _ if instruction.result == Some(object) => 0,
                Op::MonitorEnter if !may_throw => MAX_DEPTH.min(depth + 1),
                Op::MonitorExit if !may_throw => depth.saturating_sub(1),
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
