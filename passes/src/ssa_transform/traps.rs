//! Leaves out the paths that have never run.
//!
//! An edge to one leads to a *trap* instead: a test that always fails, so that the interpreter takes
//! the path. What only that path would have written, called or let escape is then no obstacle.

use oatmill_ir::analysis::{Liveness, Traces};
use oatmill_ir::{ArenaVec, Block, Edge, Entity, Fact, Function, Program, StateItem, Terminator};
use oatmill_timings::Counter;

use super::assumptions::{MAX_OPTIONAL_STATE, assumption};
use crate::remark;
use crate::remarks::done;
use crate::shared;

static PATHS_LEFT_OUT: Counter = done("paths_left_out");

pub(super) fn place<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let arena = function.arena;
    let mut traps = ArenaVec::new_in(arena);
    for block in shared::blocks(function) {
        let mut end = function[block].terminator;
        let runs = end.counts().map_or(0, |[yes, no]| yes.max(no));
        if let Terminator::Try { .. } = end {
            continue;
        }
        end.map_edges(arena, |edge| {
            if edge.count > 0 || !program.is_unreached(edge.target, runs) {
                return edge;
            }
            let trap = function.add_block();
            function[trap].terminator = Terminator::Goto(edge);
            traps.push((trap, edge.target));
            Edge { target: trap, ..edge }
        });
        function[block].terminator = end;
    }
    if traps.is_empty() {
        return;
    }
    let traces = Traces::with_heads(function, traps.iter().map(|it| it.0));
    let liveness = Liveness::new(function, &traces, |_| true);
    for (trap, target) in traps {
        if liveness.count(trap) > MAX_OPTIONAL_STATE && !program.is_unreached(target, 0) {
            continue;
        }
        let live = ArenaVec::from_iter_in(liveness.members(liveness.live_in(trap)), arena);
        let point = StateItem::Enters(program.original_block(target).index() as u32);
        let position = first_position(function, target);
        remark!(PATHS_LEFT_OUT, position, "the path is left to the interpreter: it has never run");
        let op = assumption(arena, Fact::Unreached, point, &live);
        function.append(trap, op, &live, None, position);
        function[trap].terminator = Terminator::Unreachable;
    }
    function.sweep();
}

fn first_position(function: &Function<'_>, block: Block) -> oatmill_ir::Position {
    function.instructions(block).next().map(|first| first.position).unwrap_or_default()
}
