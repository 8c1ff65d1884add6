//! Has a copy of a counted loop, unrolled and without its bounds checks, make most of the iterations.
//!
//! That *main loop* runs first, and takes only iterations that are sure to pass their checks and to be
//! followed by another. The loop stays as it is and makes the rest, so it still throws where it would have.

use oatmill_ir::analysis::{Cfg, Definitions};
use oatmill_ir::{ArenaVec, BinaryOp, Block, Constant, Edge, Function, Op, Program, Terminator};
use oatmill_model::Kind;
use oatmill_timings::Counter;

use crate::remarks::{self, counted, done, missed, start_of};
use crate::shared::copies::{copy_region, redirect};
use crate::shared::counted_loops::{CountedLoop, Preheader, Surroundings};
use crate::shared::inner_loops::{self, InnerLoop, Variants};
use crate::ssa_transform::restore_ssa;
use crate::{remark, shared};

static LOOPS_PREDICATED: Counter = done("loops_predicated");
static LOOPS_UNROLLED: Counter = done("loops_unrolled");
static LOOPS_CHECKED: Counter = missed("loops_checked");

/// The most instructions in an iteration, and how many iterations the main loop then makes at a time.
const FACTORS: [(usize, u8); 3] = [(12, 4), (24, 2), (80, 1)];
/// How many instructions may be copied in one function.
const BUDGET: usize = 400;

/// Puts a main loop before each counted loop that gains by one.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if !inner_loops::may_loop(function) {
        return;
    }
    let loops = remarks::silenced(|| inner_loops::find(function, &Cfg::new(function)));
    let (definitions, mut variants) = (Definitions::new(function), Variants::new(function));
    let (mut plans, mut budget) = (ArenaVec::new_in(function.arena), BUDGET);
    for inner in &loops {
        variants.enter(function, inner);
        let around = Surroundings { function, definitions: &definitions, variants: &variants };
        let at = start_of(function, inner.header());
        match plan(around, inner, &mut budget) {
            Ok((found, factor)) => {
                if !found.checks.is_empty() {
                    let checks = counted(found.checks.len(), "bounds check");
                    remark!(LOOPS_PREDICATED, at, "most iterations go without {checks}");
                }
                if factor > 1 {
                    remark!(LOOPS_UNROLLED, at, "the loop makes {factor} iterations to a test");
                }
                plans.push((inner, found, factor));
            }
            Err(reason) => remark!(LOOPS_CHECKED, at, "the loop stays as it is: {reason}"),
        }
    }
    if !plans.is_empty() {
        // Later loops go first, since the copies of one may be further ways into the next.
        plans.iter().rev().for_each(|it| put_before(function, it.0, &it.1, it.2));
        function.sweep();
        restore_ssa(function);
    }
}

fn plan<'a>(
    around: Surroundings<'_, 'a>,
    inner: &InnerLoop<'a>,
    budget: &mut usize,
) -> Result<(CountedLoop<'a>, u8), &'static str> {
    let last = |&entry: &Block| around.function.instructions(entry).next_back();
    if inner.entries.iter().filter_map(last).any(|it| matches!(it.op, Op::Vector(_))) {
        return Err("a kernel makes most of its iterations");
    }
    let size = inner_loops::size(around.function, inner.blocks());
    let &(_, factor) = FACTORS.iter().find(|it| size <= it.0).ok_or("it is long")?;
    let found = CountedLoop::of(around, inner)?;
    if factor == 1 && found.checks.is_empty() {
        return Err("it has no check to lose, and is too long to unroll");
    }
    let left = budget.checked_sub(size * usize::from(factor));
    *budget = left.ok_or("the method's other loops have used its budget")?;
    Ok((found, factor))
}

fn put_before<'a>(
    function: &mut Function<'a>,
    inner: &InnerLoop<'a>,
    counted: &CountedLoop<'a>,
    factor: u8,
) {
    let (arena, step) = (function.arena, counted.step);
    let mut code = Preheader::new(function, inner, counted);
    let (room, reach) = (code.room(counted), code.long(i64::from(factor - 1) * step.abs()));
    let room = code.binary(BinaryOp::Sub, room, reach);
    let room = code.natural(room);
    let end = code.binary(if step > 0 { BinaryOp::Add } else { BinaryOp::Sub }, code.start, room);

    // The main loop's counter has a name of its own, to which each copy adds once.
    let (top, header) = (code.function.add_block(), inner.header());
    let mut args = &*arena.alloc_slice_fill_iter(code.edge.args.iter().map(|&start| {
        let param = code.function.add_value(code.function.kind(start));
        code.function[top].params.push(param);
        param
    }));
    let base = args[counted.counter];
    let choice = |args: &'a [_]| Terminator::Branch {
        condition: counted.precedes(),
        args: [args[counted.counter], end],
        if_true: Edge::new(top, args),
        if_false: Edge::new(header, args),
    };
    code.function[code.block].terminator = choice(code.edge.args);
    code.block = top;
    for done in 1..=factor {
        let (first, link) = copy_iteration(code.function, inner, counted);
        code.function[code.block].terminator = Terminator::Goto(Edge::new(first, args));
        code.block = link;
        let distance = Constant::Int(i32::from(done) * step as i32);
        let distance = code.emit(Op::Const(distance), &[], Kind::Int);
        let next = arena.alloc_slice_copy(&code.function[link].params);
        next[counted.counter] = code.binary(BinaryOp::Add, base, distance);
        args = next;
    }
    code.function[code.block].terminator = choice(args);
}

/// Copies an iteration without its checks and its test. Returns its first block, and an empty one
/// to which its back edge leads.
fn copy_iteration<'a>(
    function: &mut Function<'a>,
    inner: &InnerLoop<'a>,
    counted: &CountedLoop<'a>,
) -> (Block, Block) {
    let blocks = ArenaVec::from_iter_in(inner.blocks(), function.arena);
    let (copies, link) = (copy_region(function, &blocks), function.add_block());
    function[link].params = function[inner.header()].params.clone();
    for (&block, &copy) in blocks.iter().zip(copies) {
        for place in 0..function[block].insts.len() {
            if counted.checks.contains(&function[block].insts[place]) {
                function.remove(function[copy].insts[place]);
            }
        }
        if let Some((_, stays_if)) = counted.test.filter(|test| test.0 == block) {
            shared::decide(function, copy, stays_if);
        }
        redirect(function, copy, &copies[..1], &[link]);
    }
    (copies[0], link)
}
