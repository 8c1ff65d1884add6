//! Copies the start of a small loop to before it.
//!
//! A check cannot leave a loop, since it must throw at its own turn. But after a copy of the first
//! iteration it is a repeat, which `GVN` drops along with the loads that it guards. A copy of just
//! the exit test leaves that test at the bottom, where it is the iteration's only jump.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{ArenaVec, Block, Effects, Fact, Function, Op, Program, Terminator};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{counted, done, missed, start_of};
use crate::shared::copies::{copy_blocks, redirect};
use crate::shared::inner_loops::{self, InnerLoop, Variants};
use crate::shared::memory::{self, Regions};
use crate::ssa_transform::restore_ssa;

static LOOPS_PEELED: Counter = done("loops_peeled");
static LOOPS_ROTATED: Counter = done("loops_rotated");
static LOOPS_UNPEELED: Counter = missed("loops_unpeeled");

/// The largest iteration that is copied, and the largest exit test.
const MAX_ITERATION: usize = 80;
const MAX_TEST: usize = 12;
/// How many instructions may be copied for each that the loop is rid of.
const COPIES_PER_SAVING: usize = 8;
/// How many may be copied in one function, for whole iterations.
const BUDGET: usize = 400;

/// Peels the first iteration where that frees a loop of checks, and moves exit tests to the bottom.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    if !inner_loops::may_loop(function) || function.method.name == "<clinit>" {
        return;
    }
    let loops = inner_loops::find(function, &Cfg::new(function));
    if loops.is_empty() {
        return;
    }
    let (count, mut budget) = (function.order.len(), BUDGET);
    let mut variants = Variants::new(function);
    // Later loops go first, since the copies of one may be further ways into the next.
    for inner in loops.iter().rev() {
        let header = inner.header();
        let test = exit_test(function, inner);
        let mut entries = inner.entries;
        let size = inner_loops::size(function, inner.hot());
        let (limit, at) = (MAX_ITERATION.min(budget), start_of(function, header));
        let copied = || counted(size, "instruction");
        match (size <= limit).then(|| savings(function, program, inner, &mut variants)) {
            Some(saved) if size <= COPIES_PER_SAVING * saved => {
                remark!(
                    LOOPS_PEELED,
                    at,
                    "the first iteration is peeled, to save {saved} of {}",
                    copied()
                );
                budget -= size;
                entries = peel_iteration(function, inner);
            }
            Some(saved) => {
                remark!(
                    LOOPS_UNPEELED,
                    at,
                    "the loop is not peeled: that would save {saved} of {}",
                    copied()
                );
            }
            None => remark!(
                LOOPS_UNPEELED,
                at,
                "the loop is not peeled: it has {}, over {limit}",
                copied()
            ),
        }
        if let Some(test) = test {
            remark!(LOOPS_ROTATED, at, "the loop's exit test moves to its bottom");
            peel(function, header, test, entries);
        }
    }
    if function.order.len() > count {
        restore_ssa(function);
    }
}

/// Roughly how many instructions a copy of the first iteration would take out of the others, beyond
/// those that `LICM` can.
fn savings<'a>(
    function: &Function<'a>,
    program: &dyn Program,
    inner: &InnerLoop<'a>,
    variants: &mut Variants<'a>,
) -> usize {
    let (mut changed, mut is_spoilt) = (Regions::NONE, false);
    for member in inner.members {
        for instruction in function.instructions(member.block) {
            let regions = Regions::changed_by(instruction, program);
            let runs_once = member.is_on_spine && memory::initialized_by(instruction.op).is_some();
            match runs_once || !member.is_hot {
                true => is_spoilt |= regions == Regions::ALL,
                false => changed |= regions,
            }
        }
    }
    variants.enter(function, inner);
    let (mut savings, mut is_pinned) = (0, is_spoilt);
    for instruction in inner.spine().flat_map(|block| function.instructions(block)) {
        let effects = instruction.op.effects();
        if memory::is_quiet_check(instruction.op, program) {
            continue;
        }
        if matches!(instruction.op, Op::Assume(it) if matches!(it.fact, Fact::SameClass(_))) {
            (savings, is_pinned) = (savings + 2, true);
            continue;
        }
        if !variants.is_invariant(instruction, changed) {
            is_pinned |= effects.intersects(Effects::THROWS | Effects::WRITES);
            continue;
        }
        variants.settle(instruction);
        if is_pinned && effects != Effects::IDEMPOTENT {
            savings += if effects.contains(Effects::SAFEPOINT) { 2 } else { 1 };
        }
    }
    savings
}

/// The blocks that test at the top of a loop whether to leave it, unless it does so at the bottom.
fn exit_test<'a>(function: &Function<'a>, inner: &InnerLoop<'a>) -> Option<&'a [Block]> {
    let leaves = |block: Block| {
        let terminator = &function[block].terminator;
        matches!(terminator, Terminator::Branch { .. })
            && terminator.successors().any(|next| !inner.contains(next))
    };
    let is_latch =
        |block: Block| function[block].terminator.successors().any(|b| b == inner.header());
    let test = inner.opening(function).iter().map(|member| member.block);
    let is_worth_it = test.clone().next_back().is_some_and(leaves)
        && !inner.hot().any(|block| is_latch(block) && leaves(block))
        && inner_loops::size(function, test.clone()) <= MAX_TEST;
    is_worth_it.then(|| &*function.arena.alloc_slice_fill_iter(test))
}

/// Copies the hot blocks, and returns the copies.
///
/// A detour, such as the real call behind an inlined one, would spoil every iteration by the chance
/// of it. So it finishes its iteration in cold copies, and starts the loop afresh.
fn peel_iteration<'a>(function: &mut Function<'a>, inner: &InnerLoop<'a>) -> &'a [Block] {
    let (arena, header) = (function.arena, inner.header());
    let detours = inner.members.iter().filter(|member| !member.is_hot).map(|member| member.block);
    let mut late = ArenaVec::from_iter_in(detours, arena);
    let detour_count = late.len();
    for block in inner.hot().skip(1) {
        if late.iter().any(|&source| function[source].terminator.successors().any(|b| b == block)) {
            late.push(block);
        }
    }
    let (detours, rest) = late.split_at(detour_count);
    let hot = ArenaVec::from_iter_in(inner.hot(), arena);
    let first = peel(function, header, &hot, inner.entries);
    let finishing = copy_blocks(function, rest);
    for &block in detours.iter().chain(finishing) {
        function[block].is_cold = true;
        redirect(function, block, rest, finishing);
        redirect(function, block, &[header], first);
    }
    first
}

/// Sends `entries` through copies of `blocks`, which start with `header`, and returns the copies.
fn peel<'a>(
    function: &mut Function<'a>,
    header: Block,
    blocks: &[Block],
    entries: &[Block],
) -> &'a [Block] {
    let copies = copy_blocks(function, blocks);
    copies.iter().for_each(|&copy| redirect(function, copy, &blocks[1..], &copies[1..]));
    entries.iter().for_each(|&entry| redirect(function, entry, &[header], copies));
    copies
}
