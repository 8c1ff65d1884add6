//! Has a kernel make most iterations of a simple loop over arrays, several at a time.
//!
//! The kernel runs before the loop, and takes only iterations that are sure to pass their checks and to
//! be followed by another. The loop stays as it is and makes the rest, so it still throws where it
//! would have, and still gives its values to the code after it.

mod recognition;

use oatmill_ir::analysis::{Cfg, Definitions};
use oatmill_ir::{ArenaVec, BinaryOp, Condition, Edge, Function, Kernel, Op, Program, Terminator};
use oatmill_model::Kind;
use oatmill_timings::Counter;

use self::recognition::{Operand, Plan};
use crate::remark;
use crate::remarks::{self, done, missed, start_of};
use crate::shared::counted_loops::{Preheader, Surroundings};
use crate::shared::inner_loops::{self, InnerLoop, Variants};

static LOOPS_VECTORIZED: Counter = done("loops_vectorized");
static LOOPS_SCALAR: Counter = missed("loops_scalar");

/// Puts a kernel before each loop that can have one.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if !inner_loops::may_loop(function) {
        return;
    }
    let loops = remarks::silenced(|| inner_loops::find(function, &Cfg::new(function)));
    let (definitions, mut variants) = (Definitions::new(function), Variants::new(function));
    let mut plans = ArenaVec::new_in(function.arena);
    for inner in &loops {
        variants.enter(function, inner);
        let at = start_of(function, inner.header());
        let around = Surroundings { function, definitions: &definitions, variants: &variants };
        match Plan::of(around, inner) {
            Ok(plan) => {
                let stride = plan.kernel.stride();
                remark!(LOOPS_VECTORIZED, at, "the loop makes {stride} iterations at a time");
                plans.push((inner, plan));
            }
            Err(reason) => remark!(LOOPS_SCALAR, at, "the loop is not vectorised: {reason}"),
        }
    }
    plans.iter().for_each(|(inner, plan)| put_before(function, inner, plan));
}

fn put_before<'a>(function: &mut Function<'a>, inner: &InnerLoop<'a>, plan: &Plan<'a>) {
    let arena = function.arena;
    let mut code = Preheader::new(function, inner, &plan.counted);
    let (mut room, zero) = (code.room(&plan.counted), code.long(0));
    for &[array, other] in &plan.distinct {
        room = code.select(Condition::EQ, [array, other, zero, room]);
    }
    let mask = code.long(-i64::from(plan.kernel.stride()));
    let count = code.binary(BinaryOp::And, room, mask);
    let count = code.natural(count);

    let starts = arena.alloc_slice_copy(code.edge.args);
    let mut args = ArenaVec::from_iter_in([count], arena);
    args.extend(plan.operands.iter().map(|&operand| match operand {
        Operand::Invariant(value) => value,
        Operand::Index(index) => {
            let first = code.first(index);
            code.emit(Op::Convert, &[first], Kind::Int)
        }
        Operand::Phi(place) => starts[place],
    }));
    starts[plan.counted.counter] = code.binary(BinaryOp::Add, code.start, count);

    let Preheader { function, block, edge, position, .. } = code;
    let kernel: &Kernel<'a> = arena.alloc(plan.kernel);
    let total = plan.reduction.map(|place| {
        starts[place] = function.add_value(function.kind(starts[place]));
        starts[place]
    });
    function.append(block, Op::Vector(kernel), &args, total, position);
    function[block].terminator = Terminator::Goto(Edge { args: starts, ..edge });
}
