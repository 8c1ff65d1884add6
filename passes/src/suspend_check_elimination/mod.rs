//! Drops the suspend checks that no cycle relies on, and those of loops that end soon.
//!
//! A call does not stand in for one. A callee that calls nothing has no entry check, so a thread
//! that spins on a getter could never be stopped.

mod bounded;

use oatmill_ir::analysis::{Cfg, Loops};
use oatmill_ir::{ArenaVec, Block, Function, Inst, Op, Program, Table};
use oatmill_timings::Counter;

use self::bounded::TripCounts;
use crate::remark;
use crate::remarks::{self, done, missed};
use crate::shared::{self, inner_loops};

static CHECKS_REMOVED: Counter = done("checks_removed");
static CHECKS_KEPT: Counter = missed("checks_kept");

/// Afterwards every cycle that had a suspend check still has one, unless it is an inner loop that
/// ends after one pass over an array or a few thousand iterations.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    let is_check = |inst: &Inst| matches!(function[*inst].op, Op::SuspendCheck);
    if !shared::holds(function, |op| matches!(op, Op::SuspendCheck)) {
        return;
    }
    let cfg = Cfg::new(function);
    let mut checks = ArenaVec::new_in(function.arena);
    for &block in cfg.reverse_postorder() {
        checks.extend(function[block].insts.iter().copied().filter(is_check).map(|i| (block, i)));
    }
    let mut cycles = Cycles::new(function, &cfg);
    let all = function.arena.alloc_slice_copy(&checks);
    cycles.remove_covered(function, &mut checks);
    if checks.len() > 1 {
        keep_one_a_loop(function, &mut cycles, checks);
    }
    for &(block, inst) in &*all {
        let (counter, verdict) = match function[inst].op {
            Op::SuspendCheck => (&CHECKS_KEPT, "stays: its loop may run for long"),
            _ if cycles.bounded[block].is_some() => (&CHECKS_REMOVED, "goes: its loop ends soon"),
            _ => (&CHECKS_REMOVED, "goes: no loop relies on it"),
        };
        remark!(*counter, function[inst].position, "the suspend check {verdict}");
    }
    function.sweep();
}

/// The first check of an innermost loop stays, and may cover those around it. Then the first of each
/// loop that still needs one stays, and may cover the others there.
fn keep_one_a_loop<'a>(
    function: &mut Function<'a>,
    cycles: &mut Cycles<'_, 'a>,
    mut checks: ArenaVec<'a, (Block, Inst)>,
) {
    let loops = Loops::find(function, cycles.cfg);
    // A check in a bounded loop can only serve the loop around that.
    let home = |block| match cycles.bounded[block] {
        Some(header) => loops.enclosing(header),
        None => loops.innermost(block),
    };
    let mut holds_loop = function.per_block(false);
    for outer in checks.iter().filter_map(|check| loops.enclosing(home(check.0)?)) {
        holds_loop[outer] = true;
    }
    let mut is_served = function.per_block(false);
    for takes_outer in [false, true] {
        checks.retain(|&(block, _)| {
            let stays = home(block).is_some_and(|header| {
                (takes_outer || !holds_loop[header])
                    && !std::mem::replace(&mut is_served[header], true)
            });
            cycles.polls[block] |= stays;
            !stays
        });
        cycles.remove_covered(function, &mut checks);
    }
}

/// The cycles that could keep a thread from a safepoint.
struct Cycles<'f, 'a> {
    cfg: &'f Cfg<'a>,
    /// The blocks with a check that is sure to stay.
    polls: Table<'a, Block, bool>,
    /// For a block of a loop that ends soon, its header. The back edges there do not count.
    bounded: Table<'a, Block, Option<Block>>,
}

impl<'f, 'a> Cycles<'f, 'a> {
    fn new(function: &Function<'a>, cfg: &'f Cfg<'a>) -> Self {
        let (mut bounded, mut trip_counts) = (function.per_block(None), None);
        for inner in remarks::silenced(|| inner_loops::find(function, cfg)) {
            if trip_counts.get_or_insert_with(|| TripCounts::new(function)).ends_soon(&inner) {
                inner.blocks().for_each(|block| bounded[block] = Some(inner.header()));
            }
        }
        Self { cfg, polls: function.per_block(false), bounded }
    }

    /// Removes each of `checks` that lies on no such cycle.
    fn remove_covered(
        &self,
        function: &mut Function<'a>,
        checks: &mut ArenaVec<'a, (Block, Inst)>,
    ) {
        if checks.is_empty() {
            return;
        }
        let is_in_cycle = self.members(function);
        checks.retain(|&(block, inst)| {
            if !is_in_cycle[block] {
                function.remove(inst);
            }
            is_in_cycle[block]
        });
    }

    fn counts(&self, source: Block, target: Block) -> bool {
        !self.polls[source] && !self.polls[target] && self.bounded[source] != Some(target)
    }

    /// The blocks that lie on one, by Kosaraju's algorithm.
    fn members(&self, function: &Function<'a>) -> Table<'a, Block, bool> {
        let postorder = shared::postorder(function, function.order.iter().copied(), |block| {
            function[block].terminator.successors().filter(move |&next| self.counts(block, next))
        });
        let mut components = function.per_block(None);
        let mut is_in_cycle = function.per_block(false);
        let mut pending = ArenaVec::new_in(function.arena);
        for &root in postorder.iter().rev() {
            if *components[root].get_or_insert(root) == root {
                pending.push(root);
            }
            while let Some(block) = pending.pop() {
                let sources = self.cfg.predecessors(block).iter().copied();
                for source in sources.filter(|&source| self.counts(source, block)) {
                    if components[source].is_none() {
                        pending.push(source);
                    }
                    is_in_cycle[source] |= *components[source].get_or_insert(root) == root;
                }
            }
        }
        is_in_cycle
    }
}
