//! Has a kernel make most iterations of a simple loop over arrays, several at a time.
//!
//! The kernel runs before the loop, and takes only iterations that are sure to pass their checks and to
//! be followed by another. The loop stays as it is and makes the rest, so it still throws where it
//! would have, and still gives its values to the code after it.

mod recognition;

use oatmill_ir::analysis::{Cfg, Definitions};
use oatmill_ir::{
    ArenaVec, BinaryOp, Block, Condition, Constant, Edge, Function, Kernel, Op, Position, Program,
    Terminator, Value,
};
use oatmill_model::Kind;
use oatmill_timings::Counter;

use self::recognition::{Index, Operand, Plan};
use crate::remarks::{self, done, missed, start_of};
use crate::shared::inner_loops::{self, InnerLoop, Variants};
use crate::{licm, remark};

static LOOPS_VECTORIZED: Counter = done("loops_vectorized");
static LOOPS_SCALAR: Counter = missed("loops_scalar");

/// Works only on a method that a profile calls hot, since each such loop is compiled twice.
pub(crate) fn run<'a>(function: &mut Function<'a>, _: &'a dyn Program) {
    if !function.is_hot || !inner_loops::may_loop(function) {
        return;
    }
    let loops = remarks::silenced(|| inner_loops::find(function, &Cfg::new(function)));
    let (definitions, mut variants) = (Definitions::new(function), Variants::new(function));
    let mut plans = ArenaVec::new_in(function.arena);
    for inner in &loops {
        variants.enter(function, inner);
        let at = start_of(function, inner.header());
        match Plan::of(function, (&definitions, &variants), inner) {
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
    let (arena, block) = (function.arena, licm::preheader(function, inner));
    let Terminator::Goto(edge) = function[block].terminator else {
        unreachable!("it leads only there")
    };
    let starts = arena.alloc_slice_copy(edge.args);
    let mut code =
        Preheader { function, block, start: starts[plan.counter], position: plan.position };
    let count = code.count(plan);
    let mut args = ArenaVec::from_iter_in([count], arena);
    args.extend(plan.operands.iter().map(|&operand| match operand {
        Operand::Invariant(value) => value,
        Operand::Index(index) => {
            let first = code.first(index);
            code.emit(Op::Convert, &[first], Kind::Int)
        }
        Operand::Phi(place) => starts[place],
    }));
    starts[plan.counter] = code.binary(BinaryOp::Add, code.start, count);

    let kernel: &Kernel<'a> = arena.alloc(plan.kernel);
    let total = plan.reduction.map(|place| {
        starts[place] = function.add_value(function.kind(starts[place]));
        starts[place]
    });
    function.append(block, Op::Vector(kernel), &args, total, plan.position);
    function[block].terminator = Terminator::Goto(Edge { args: starts, ..edge });
}

/// The code before a loop. It reckons in longs, so that nothing wraps.
struct Preheader<'f, 'a> {
    function: &'f mut Function<'a>,
    block: Block,
    /// The counter's first value.
    start: Value,
    position: Position,
}

impl<'a> Preheader<'_, 'a> {
    /// How many iterations the kernel can take.
    fn count(&mut self, plan: &Plan<'a>) -> Value {
        let zero = self.long(0);
        let mut count = self.long(i32::MAX.into());
        for &(index, limit, is_checked) in &plan.limits {
            let (first, limit) = (self.first(index), self.emit(Op::Convert, &[limit], Kind::Long));
            let room = self.binary(BinaryOp::Sub, limit, first);
            count = self.select(Condition::LT, [room, count, room, count]);
            let least = if is_checked { zero } else { self.long(i32::MIN.into()) };
            count = self.select(Condition::LT, [first, least, zero, count]);
        }
        for &[array, other] in &plan.distinct {
            count = self.select(Condition::EQ, [array, other, zero, count]);
        }
        count = self.select(Condition::LT, [count, zero, zero, count]);
        let mask = self.long(-i64::from(plan.kernel.stride()));
        let count = self.binary(BinaryOp::And, count, mask);
        self.emit(Op::Convert, &[count], Kind::Int)
    }

    /// What an index is in the first iteration.
    fn first(&mut self, Index { base, offset }: Index) -> Value {
        let mut sum = self.long(offset);
        for term in [self.start].into_iter().chain(base) {
            let term = self.emit(Op::Convert, &[term], Kind::Long);
            sum = self.binary(BinaryOp::Add, term, sum);
        }
        sum
    }

    fn long(&mut self, number: i64) -> Value {
        self.emit(Op::Const(Constant::Long(number)), &[], Kind::Long)
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), &[left, right], self.function.kind(left))
    }

    fn select(&mut self, condition: Condition, args: [Value; 4]) -> Value {
        self.emit(Op::Select(condition), &args, Kind::Long)
    }

    fn emit(&mut self, op: Op<'a>, args: &[Value], kind: Kind) -> Value {
        let result = self.function.add_value(kind);
        self.function.append(self.block, op, args, Some(result), self.position);
        result
    }
}
