//! Shortens the ways through the graph: past the empty blocks whose way out an edge decides, and
//! along chains of jumps.
//!
//! Only a block without instructions is passed, so no cycle loses its `SuspendCheck`.

use oatmill_ir::analysis::{Cfg, Definitions};
use oatmill_ir::{ArenaVec, Block, Edge, Function, Table, Terminator, Value};
use oatmill_timings::Counter;

use super::{Aliases, arithmetic};
use crate::remark;
use crate::remarks::{counted, done};

static JUMPS_THREADED: Counter = done("jumps_threaded");
static BLOCKS_JOINED: Counter = done("blocks_joined");

/// How many blocks one edge may pass. Those nearer the exit are threaded first, so few need more
/// than one step; the limit is for cycles of empty blocks.
const MAX_STEPS: usize = 8;

/// Says whether anything changed.
pub(crate) fn thread_jumps(function: &mut Function<'_>) -> bool {
    let cfg = Cfg::new(function);
    let threader = Threader::new(function);
    let mut changes = 0;
    for &block in cfg.reverse_postorder().iter().rev() {
        let old = function[block].terminator;
        let mut new = threader.decided(function, &old, |value| value).map_or(old, Terminator::Goto);
        match &mut new {
            // The result exists only on this edge, which must stay the only way to its uses.
            Terminator::Try { inst, .. } if function[*inst].result.is_some() => {}
            // A switch would prepare the arguments of all its cases before choosing one.
            Terminator::Switch { .. } => new.map_edges(function.arena, |edge| {
                Some(threader.thread(function, edge))
                    .filter(|far| far.args.is_empty())
                    .unwrap_or(edge)
            }),
            _ => new.map_edges(function.arena, |edge| threader.thread(function, edge)),
        }
        function[block].terminator = without_needless_choices(function, new);
        changes += usize::from(function[block].terminator != old);
    }
    function.sweep();
    remark!(JUMPS_THREADED += changes, "shortened the way out of {}", counted(changes, "block"));
    changes > 0
}

/// Appends each block to a sole predecessor that jumps to it.
pub(crate) fn join_chains(function: &mut Function<'_>) {
    // For each block, how many edges lead to it, and whether the last of them is a jump.
    let mut entrances = function.per_block((0, false));
    for &block in &function.order {
        let terminator = &function[block].terminator;
        let is_jump = matches!(terminator, Terminator::Goto(_));
        terminator.successors().for_each(|next| entrances[next] = (entrances[next].0 + 1, is_jump));
    }
    let is_link = |block: Block| entrances[block] == (1, true);
    let mut aliases = Aliases::new(function);
    // Only the head of a chain grows, so that no instruction is moved twice.
    for block in super::blocks(function).filter(|&block| !is_link(block)) {
        while let Terminator::Goto(edge) = function[block].terminator
            && is_link(edge.target)
        {
            let next = edge.target;
            let params = function[next].params.iter();
            params.zip(edge.args).for_each(|(&param, &arg)| aliases.replace(param, arg));
            let insts = super::take_instructions(function, next);
            function[block].insts.extend_from_slice_copy(&insts);
            function[block].terminator = function[next].terminator;
        }
    }
    let count = function.order.len();
    function.order.retain(|&block| !is_link(block));
    let joined = count - function.order.len();
    remark!(BLOCKS_JOINED += joined, "joined {} to the one before", counted(joined, "block"));
    aliases.apply(function);
}

fn without_needless_choices<'a>(function: &Function<'a>, old: Terminator<'a>) -> Terminator<'a> {
    match old {
        Terminator::Branch { if_true, if_false, .. } if if_true.does_same_as(&if_false) => {
            Terminator::Goto(if_true)
        }
        Terminator::Switch { value, cases, default } => {
            let cases = cases.iter().copied().filter(|case| !case.edge.does_same_as(&default));
            match ArenaVec::from_iter_in(cases, function.arena).into_bump_slice() {
                [] => Terminator::Goto(default),
                cases => Terminator::Switch { value, cases, default },
            }
        }
        _ => old,
    }
}

struct Threader<'a> {
    definitions: Definitions<'a>,
    /// The block of each parameter, and its index there.
    params: Table<'a, Value, Option<(Block, usize)>>,
    /// Whether a block is empty, and its parameters serve only its terminator.
    is_passable: Table<'a, Block, bool>,
}

impl<'a> Threader<'a> {
    fn new(function: &Function<'a>) -> Self {
        let mut params = function.per_value(None);
        let mut is_passable = function.per_block(false);
        for &block in function.order.iter().filter(|&&block| function[block].insts.is_empty()) {
            is_passable[block] = true;
            for (index, &param) in function[block].params.iter().enumerate() {
                params[param] = Some((block, index));
            }
        }
        for &block in &function.order {
            let args = function.instructions(block).flat_map(|instruction| instruction.args);
            args.copied().chain(function[block].terminator.uses()).for_each(|used| {
                if let Some((owner, _)) = params[used].filter(|&(owner, _)| owner != block) {
                    is_passable[owner] = false;
                }
            });
        }
        Self { definitions: Definitions::new(function), params, is_passable }
    }

    fn thread(&self, function: &Function<'a>, edge: Edge<'a>) -> Edge<'a> {
        (0..MAX_STEPS)
            .try_fold(edge, |edge, _| self.step(function, edge).ok_or(edge))
            .unwrap_or_else(|last| last)
    }

    /// The edge that does what `edge` and its target do together.
    fn step(&self, function: &Function<'a>, edge: Edge<'a>) -> Option<Edge<'a>> {
        if !self.is_passable[edge.target] {
            return None;
        }
        let brought = |value: Value| match self.params[value] {
            Some((owner, index)) if owner == edge.target => edge.args[index],
            _ => value,
        };
        let next = self.decided(function, &function[edge.target].terminator, brought)?;
        let args = function.arena.alloc_slice_fill_iter(next.args.iter().copied().map(brought));
        Some(Edge { target: next.target, args, ..edge })
    }

    fn decided(
        &self,
        function: &Function<'a>,
        terminator: &Terminator<'a>,
        brought: impl Fn(Value) -> Value,
    ) -> Option<Edge<'a>> {
        arithmetic::taken_edge(terminator, |arg| self.definitions.constant(function, brought(arg)))
    }
}
