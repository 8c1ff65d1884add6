//! Loops with a counter, and how far that can go before a check fails or the loop ends.

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{
    ArenaVec, BinaryOp, Block, Condition, Constant, Edge, Function, Inst, Op, Position, Terminator,
    Value,
};
use oatmill_model::Kind;

use super::arithmetic::as_sum;
use super::inner_loops::{InnerLoop, Variants};

/// A loop that a profile has seen to end sooner would only pay for the reckoning before it.
const LEAST_ITERATIONS: u32 = 16;
const MAX_STEP: i64 = 1024;
const MAX_TERMS: usize = 4;

/// What is known of the values around one loop.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'f, 'a> {
    pub(crate) function: &'f Function<'a>,
    pub(crate) definitions: &'f Definitions<'a>,
    pub(crate) variants: &'f Variants<'a>,
}

/// The loop's counter, plus a constant and any value that the loop does not change.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Index {
    base: Option<Value>,
    offset: i64,
}

#[derive(Clone, Copy)]
enum Bound {
    Value(Value),
    Number(i32),
}

pub(crate) struct CountedLoop<'a> {
    /// The counter's place among the header's parameters.
    pub(crate) counter: usize,
    pub(crate) step: i64,
    /// The source of its one back edge, and that edge.
    pub(crate) latch: (Block, Edge<'a>),
    /// The block that compares an index with a limit, and whether the loop goes on if that is true.
    pub(crate) test: Option<(Block, bool)>,
    /// The bounds checks that every iteration makes of an index.
    pub(crate) checks: ArenaVec<'a, Inst>,
    /// While all of these hold, the test and the checks pass.
    limits: ArenaVec<'a, (Index, Condition, Bound)>,
    variable: Value,
}

impl<'a> CountedLoop<'a> {
    pub(crate) fn of(
        around: Surroundings<'_, 'a>,
        inner: &InnerLoop<'a>,
    ) -> Result<Self, &'static str> {
        let Surroundings { function, definitions, .. } = around;
        let edges = inner
            .blocks()
            .flat_map(|block| function[block].terminator.edges().map(move |edge| (block, edge)));
        let mut latches = edges.filter(|(_, edge)| edge.target == inner.header());
        let latch = latches.next().filter(|_| latches.next().is_none());
        let latch = latch.ok_or("it has several ways back to its top")?;
        if inner.spine().any(|block| ends_soon(function, inner, block)) {
            return Err("it has been seen to end soon");
        }
        let params = function[inner.header()].params.iter().enumerate();
        let counted = params.filter_map(|(counter, &variable)| {
            let (_, step) = as_sum(function, definitions, latch.1.args[counter])
                .filter(|&(from, step)| from == variable && (1..=MAX_STEP).contains(&step.abs()))?;
            let (checks, limits) =
                (ArenaVec::new_in(function.arena), ArenaVec::new_in(function.arena));
            let mut counted = Self { counter, step, latch, test: None, checks, limits, variable };
            inner.spine().for_each(|block| counted.read(around, inner, block));
            Some(counted)
        });
        let best = counted.take(MAX_TERMS).max_by_key(|it| (it.test.is_some(), it.checks.len()));
        best.filter(|it| !it.limits.is_empty()).ok_or("it has no counter with a limit")
    }

    fn read(&mut self, around: Surroundings<'_, 'a>, inner: &InnerLoop<'a>, block: Block) {
        let Surroundings { function, variants, .. } = around;
        for &inst in &function[block].insts {
            if let (Op::BoundsCheck, &[index, length]) = (function[inst].op, function[inst].args)
                && let Some(index) =
                    self.index(around, index).filter(|_| !variants.contains(length))
            {
                self.checks.push(inst);
                self.limits.push((index, Condition::GE, Bound::Number(0)));
                self.limits.push((index, Condition::LT, Bound::Value(length)));
            }
        }
        let Terminator::Branch { condition, args: [left, right], if_true, if_false } =
            function[block].terminator
        else {
            return;
        };
        let stays_if = inner.contains(if_true.target);
        let stays = if stays_if { condition } else { condition.negated(function.kind(left)) };
        let (stays, tested, limit) = match variants.contains(left) {
            true => (stays, left, right),
            false => (stays.mirrored(), right, left),
        };
        if let Some(index) = self.index(around, tested)
            && self.test.is_none()
            && stays_if != inner.contains(if_false.target)
            && self.is_ahead(stays)
            && !variants.contains(limit)
        {
            self.test = Some((block, stays_if));
            self.limits.push((index, stays, Bound::Value(limit)));
            // The loop compares a sum that wraps.
            if index.base.is_some() || index.offset * self.step < 0 {
                self.limits.push(unwrapped(index, -self.step));
            }
        }
    }

    /// Whether the counter moves towards a bound that it is to be so related to.
    fn is_ahead(&self, condition: Condition) -> bool {
        let upper = if self.step > 0 { condition } else { condition.mirrored() };
        [Condition::LT, Condition::LE].contains(&upper)
    }

    /// The condition under which one value of the counter comes before another.
    pub(crate) fn precedes(&self) -> Condition {
        if self.step > 0 { Condition::LT } else { Condition::GT }
    }

    /// What a value is, if it moves with the counter.
    pub(crate) fn index(&self, around: Surroundings<'_, 'a>, mut value: Value) -> Option<Index> {
        let Surroundings { function, definitions, variants } = around;
        let mut index = Index::default();
        for _ in 0..MAX_TERMS {
            if value == self.variable {
                return Some(index);
            } else if let Some((rest, number)) = as_sum(function, definitions, value) {
                (value, index.offset) = (rest, index.offset + number);
                continue;
            }
            let sum = definitions.of(function, value)?;
            let (Op::Binary(BinaryOp::Add), &[left, right]) = (sum.op, sum.args) else { break };
            let (rest, base) = if variants.contains(left) { (left, right) } else { (right, left) };
            if variants.contains(base) || index.base.replace(base).is_some() {
                break;
            }
            value = rest;
        }
        None
    }
}

fn ends_soon(function: &Function<'_>, inner: &InnerLoop<'_>, block: Block) -> bool {
    let Terminator::Branch { if_true, if_false, .. } = function[block].terminator else {
        return false;
    };
    [(if_true, if_false), (if_false, if_true)].iter().any(|(stays, leaves)| {
        !inner.contains(leaves.target)
            && stays.count < leaves.count.saturating_mul(LEAST_ITERATIONS)
    })
}

/// That an index has not passed the end of the ints in this direction.
fn unwrapped(index: Index, direction: i64) -> (Index, Condition, Bound) {
    match direction > 0 {
        true => (index, Condition::LE, Bound::Number(i32::MAX)),
        false => (index, Condition::GE, Bound::Number(i32::MIN)),
    }
}

/// The code before a counted loop. It reckons in longs, so that nothing wraps.
pub(crate) struct Preheader<'f, 'a> {
    pub(crate) function: &'f mut Function<'a>,
    pub(crate) block: Block,
    /// The way from there into the loop.
    pub(crate) edge: Edge<'a>,
    /// The counter's first value.
    pub(crate) start: Value,
    pub(crate) position: Position,
}

impl<'f, 'a> Preheader<'f, 'a> {
    pub(crate) fn new(
        function: &'f mut Function<'a>,
        inner: &InnerLoop<'a>,
        counted: &CountedLoop<'a>,
    ) -> Self {
        let first = function.instructions(inner.header()).next();
        let position = first.map(|it| it.position).unwrap_or_default();
        let (block, edge) = inner.preheader(function);
        Self { function, block, edge, start: edge.args[counted.counter], position }
    }

    /// A long: while the counter is less than this far from its start, an iteration passes its checks
    /// and its test. It may be negative, and is at most the greatest int.
    pub(crate) fn room(&mut self, counted: &CountedLoop<'a>) -> Value {
        let (zero, mut room) = (self.long(0), self.long(i32::MAX.into()));
        let next = Index { base: None, offset: counted.step };
        for &(index, condition, bound) in
            counted.limits.iter().chain(&[unwrapped(next, counted.step)])
        {
            let bound = match bound {
                Bound::Value(value) => self.emit(Op::Convert, &[value], Kind::Long),
                Bound::Number(number) => self.long(number.into()),
            };
            room = if counted.is_ahead(condition) {
                // An inclusive bound leaves one step more.
                let slack = if condition == counted.precedes() { 0 } else { counted.step.signum() };
                let first = self.first(Index { offset: index.offset - slack, ..index });
                let [far, near] = if counted.step > 0 { [bound, first] } else { [first, bound] };
                let distance = self.binary(BinaryOp::Sub, far, near);
                self.select(Condition::LT, [distance, room, distance, room])
            } else {
                let first = self.first(index);
                self.select(condition, [first, bound, room, zero])
            };
        }
        room
    }

    /// What an index is in the first iteration, as a long.
    pub(crate) fn first(&mut self, Index { base, offset }: Index) -> Value {
        let mut sum = self.emit(Op::Convert, &[self.start], Kind::Long);
        let base = base.map(|base| self.emit(Op::Convert, &[base], Kind::Long));
        for term in base.into_iter().chain((offset != 0).then(|| self.long(offset))) {
            sum = self.binary(BinaryOp::Add, sum, term);
        }
        sum
    }

    /// A long as an int, or zero if it is negative.
    pub(crate) fn natural(&mut self, number: Value) -> Value {
        let zero = self.long(0);
        let number = self.select(Condition::LT, [number, zero, zero, number]);
        self.emit(Op::Convert, &[number], Kind::Int)
    }

    pub(crate) fn long(&mut self, number: i64) -> Value {
        self.emit(Op::Const(Constant::Long(number)), &[], Kind::Long)
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), &[left, right], self.function.kind(left))
    }

    pub(crate) fn select(&mut self, condition: Condition, args: [Value; 4]) -> Value {
        self.emit(Op::Select(condition), &args, Kind::Long)
    }

    pub(crate) fn emit(&mut self, op: Op<'a>, args: &[Value], kind: Kind) -> Value {
        let result = self.function.add_value(kind);
        self.function.append(self.block, op, args, Some(result), self.position);
        result
    }
}
