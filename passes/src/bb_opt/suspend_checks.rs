//! Drops the suspend checks that no cycle relies on.
//!
//! A call does not stand in for one. A callee that calls nothing has no entry check, so a thread
//! that spins on a getter could never be stopped.

use oatmill_ir::analysis::{Cfg, Dominators, Loops};
use oatmill_ir::{ArenaVec, Block, Function, Inst, Op, Table};

use crate::shared;

/// Afterwards every cycle that had a suspend check still has one.
pub(super) fn remove_needless(function: &mut Function<'_>) {
    let is_check = |inst: &Inst| matches!(function[*inst].op, Op::SuspendCheck);
    let mut checks = ArenaVec::new_in(function.arena);
    for &block in &function.order {
        checks.extend(function[block].insts.iter().copied().filter(is_check).map(|i| (block, i)));
    }
    if checks.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    let mut polls = function.per_block(false);
    remove_covered(function, &cfg, &polls, &mut checks);
    if checks.len() < 2 {
        return;
    }

    // The checks of innermost loops stay, and may cover those of the loops around them.
    let loops = Loops::new(function, &cfg, &Dominators::new(function, &cfg));
    let mut holds_check = function.per_block(false);
    for outer in checks.iter().filter_map(|check| loops.enclosing(loops.innermost(check.0)?)) {
        holds_check[outer] = true;
    }
    checks.retain(|&(block, _)| {
        let is_outer = loops.innermost(block).is_some_and(|header| holds_check[header]);
        is_outer || std::mem::replace(&mut polls[block], true)
    });
    remove_covered(function, &cfg, &polls, &mut checks);
}

/// Removes each of `checks` whose every cycle passes a block that `polls`.
fn remove_covered<'a>(
    function: &mut Function<'a>,
    cfg: &Cfg<'a>,
    polls: &Table<'a, Block, bool>,
    checks: &mut ArenaVec<'a, (Block, Inst)>,
) {
    let is_in_cycle = unpolled_cycles(function, cfg, polls);
    checks.retain(|&(block, inst)| {
        if !is_in_cycle[block] {
            function.remove(inst);
        }
        is_in_cycle[block]
    });
}

/// The blocks that lie on a cycle in which no block `polls`, by Kosaraju's algorithm.
fn unpolled_cycles<'a>(
    function: &Function<'a>,
    cfg: &Cfg<'a>,
    polls: &Table<'a, Block, bool>,
) -> Table<'a, Block, bool> {
    let unpolled = |block: &Block| !polls[*block];
    let roots = function.order.iter().copied().filter(unpolled);
    let postorder = shared::postorder(function, roots, |block| {
        function[block].terminator.successors().filter(unpolled)
    });
    let mut components = function.per_block(None);
    let mut is_in_cycle = function.per_block(false);
    let mut pending = ArenaVec::new_in(function.arena);
    for &root in postorder.iter().rev() {
        if *components[root].get_or_insert(root) == root {
            pending.push(root);
        }
        while let Some(block) = pending.pop() {
            for source in cfg.predecessors(block).iter().copied().filter(unpolled) {
                if components[source].is_none() {
                    pending.push(source);
                }
                is_in_cycle[source] |= *components[source].get_or_insert(root) == root;
            }
        }
    }
    is_in_cycle
}
