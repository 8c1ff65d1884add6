//! Takes a branch that goes the same way in every iteration out of its loop, which is copied for one side.

use oatmill_ir::analysis::Cfg;
use oatmill_ir::{ArenaVec, Block, Edge, Function, Program, Terminator};
use oatmill_timings::Counter;

use crate::remarks::{self, counted, done, missed, start_of};
use crate::shared::copies::copy_region;
use crate::shared::inner_loops::{self, InnerLoop, Variants};
use crate::ssa_transform::restore_ssa;
use crate::{remark, shared};

static LOOPS_UNSWITCHED: Counter = done("loops_unswitched");
static BRANCHES_KEPT: Counter = missed("branches_kept");

/// The largest loop that is copied, and how many instructions may be in one function.
const MAX_SIZE: usize = 60;
const BUDGET: usize = 240;

/// Takes one branch out of each loop.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if !inner_loops::may_loop(function) {
        return;
    }
    let loops = remarks::silenced(|| inner_loops::find(function, &Cfg::new(function)));
    let (mut variants, mut budget) = (Variants::new(function), BUDGET);
    // Later loops go first, since the copies of one may be further ways into the next.
    for inner in loops.iter().rev() {
        variants.enter(function, inner);
        let is_invariant = |&block: &Block| match function[block].terminator {
            end @ Terminator::Branch { args, .. } => {
                !args.iter().any(|&arg| variants.contains(arg))
                    && end.successors().all(|next| inner.hot().any(|hot| hot == next))
            }
            _ => false,
        };
        let Some(fork) = inner.spine().find(is_invariant) else { continue };
        let (size, at) = (inner_loops::size(function, inner.blocks()), start_of(function, fork));
        if size > MAX_SIZE.min(budget) {
            let size = counted(size, "instruction");
            remark!(BRANCHES_KEPT, at, "the branch stays in the loop, which has {size}");
            continue;
        }
        remark!(LOOPS_UNSWITCHED, at, "the branch moves out, and the loop is copied for one side");
        budget -= size;
        unswitch(function, inner, fork);
    }
    if budget < BUDGET {
        function.sweep();
        restore_ssa(function);
    }
}

fn unswitch<'a>(function: &mut Function<'a>, inner: &InnerLoop<'a>, fork: Block) {
    let (preheader, way_in) = inner.preheader(function);
    let blocks = ArenaVec::from_iter_in(inner.blocks(), function.arena);
    let copies = copy_region(function, &blocks);
    let mut choice = function[fork].terminator;
    let Terminator::Branch { if_true, if_false, .. } = &mut choice else {
        unreachable!("it forks")
    };
    *if_true = Edge { count: if_true.count, ..way_in };
    *if_false = Edge { target: copies[0], count: if_false.count, ..way_in };
    function[preheader].terminator = choice;
    let place = blocks.iter().position(|&block| block == fork).expect("it is in the loop");
    shared::decide(function, fork, true);
    shared::decide(function, copies[place], false);
}
