//! The loops that are sure to end soon: after one pass over an array, or a few thousand iterations.

use std::cmp::Ordering;

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{BinaryOp, Block, Condition, Constant, Effects, Function, Op, Terminator, Value};

use crate::shared::inner_loops::{self, InnerLoop, Variants};
use crate::shared::{arithmetic, memory};

/// The most instructions in an iteration.
const MAX_SIZE: usize = 100;
/// The greatest magnitude of a constant that a counter starts at, steps by or stops at. It is so
/// small that a counter cannot wrap past its limit.
const MAX_CONSTANT: i64 = 4096;

pub(super) struct TripCounts<'f, 'a> {
    function: &'f Function<'a>,
    definitions: Definitions<'a>,
    variants: Variants<'a>,
}

/// A parameter of a loop's header to which each iteration adds the same small constant.
#[derive(Clone, Copy)]
struct Counter {
    value: Value,
    step: i64,
    starts_small: bool,
}

impl<'f, 'a> TripCounts<'f, 'a> {
    pub(super) fn new(function: &'f Function<'a>) -> Self {
        Self {
            function,
            definitions: Definitions::new(function),
            variants: Variants::new(function),
        }
    }

    pub(super) fn ends_soon(&mut self, inner: &InnerLoop<'a>) -> bool {
        let function = self.function;
        let mut instructions = inner.blocks().flat_map(|block| function.instructions(block));
        if inner.members.iter().any(|member| !member.is_hot)
            || inner_loops::size(function, inner.blocks()) > MAX_SIZE
            || instructions.any(|instruction| may_take_long(instruction.op))
        {
            return false;
        }
        self.variants.enter(function, inner);
        let places = 0..function[inner.header()].params.len().min(MAX_SIZE);
        let mut counters = places.filter_map(|place| self.counter(inner, place));
        counters.any(|counter| self.walks_array(inner, counter) || self.stops(inner, counter))
    }

    fn counter(&self, inner: &InnerLoop<'a>, place: usize) -> Option<Counter> {
        let (function, header) = (self.function, inner.header());
        let inputs = |source: Block| {
            let terminator = &function[source].terminator;
            terminator.edges().filter(move |edge| edge.target == header).map(move |e| e.args[place])
        };
        let value = function[header].params[place];
        let mut steps = inner.blocks().flat_map(inputs).map(|next| self.split(next));
        let (base, step) = steps.next()?;
        let starts_small = inner.entries.iter().copied().flat_map(inputs).all(|v| self.is_small(v));
        (base == value && step != 0 && steps.all(|other| other == (base, step)))
            .then_some(Counter { value, step, starts_small })
    }

    /// Whether each iteration accesses an element whose index moves with the counter.
    fn walks_array(&self, inner: &InnerLoop<'a>, counter: Counter) -> bool {
        let follows = |value| self.split(value).0 == counter.value;
        let is_fixed = |value| !self.variants.contains(value);
        let instructions = inner.spine().flat_map(|block| self.function.instructions(block));
        let accesses =
            instructions.filter(|it| matches!(it.op, Op::ArrayLoad(_) | Op::ArrayStore(..)));
        accesses.map(|access| self.split(access.args[1]).0).any(|index| {
            index == counter.value || self.definitions.of(self.function, index).is_some_and(|sum| {
                matches!((sum.op, sum.args), (Op::Binary(BinaryOp::Add | BinaryOp::Sub), &[a, b])
                        if follows(a) && is_fixed(b) || is_fixed(a) && follows(b))
            })
        })
    }

    /// Whether each iteration compares the counter with a small constant or a length, and leaves
    /// once it has gone past that.
    fn stops(&self, inner: &InnerLoop<'a>, counter: Counter) -> bool {
        let past = Some(if counter.step > 0 { Ordering::Greater } else { Ordering::Less });
        let is_limit = |stays: Condition, [tested, limit]: [Value; 2]| {
            self.split(tested).0 == counter.value
                && !stays.holds(past)
                && (self.is_small(limit) || counter.step == 1 && self.is_length(limit))
        };
        counter.starts_small
            && inner.spine().any(|block| match self.function[block].terminator {
                Terminator::Branch { condition, args: [left, right], if_true, if_false } => {
                    let stays = match [if_true, if_false].map(|edge| inner.contains(edge.target)) {
                        [true, false] => condition,
                        [false, true] => condition.negated(self.function.kind(left)),
                        _ => return false,
                    };
                    is_limit(stays, [left, right]) || is_limit(stays.mirrored(), [right, left])
                }
                _ => false,
            })
    }

    /// Whether it is no greater than some array's length, as a string's is.
    fn is_length(&self, value: Value) -> bool {
        let definition = |value| self.definitions.of(self.function, value);
        let unshifted = definition(value).and_then(|origin| match origin.op {
            Op::Binary(BinaryOp::Shr | BinaryOp::Ushr) => definition(origin.args[0]),
            _ => Some(origin),
        });
        unshifted.is_some_and(|origin| matches!(origin.op, Op::ArrayLength))
    }

    fn is_small(&self, value: Value) -> bool {
        let constant = self.definitions.constant(self.function, value);
        matches!(constant, Some(Constant::Int(number)) if i64::from(number).abs() <= MAX_CONSTANT)
    }

    /// A value as another plus a small constant, which may be zero.
    fn split(&self, value: Value) -> (Value, i64) {
        arithmetic::as_sum(self.function, &self.definitions, value)
            .filter(|(_, addend)| addend.abs() <= MAX_CONSTANT)
            .unwrap_or((value, 0))
    }
}

/// Whether it may work through any amount of memory. A class is initialised only once.
fn may_take_long(op: Op<'_>) -> bool {
    use Op::{Access, ArrayLoad, ArrayStore, Get, Intrinsic, MarkConstructed, PublishFence, Put};
    op.effects().intersects(Effects::READS | Effects::WRITES)
        && !matches!(op, Get(_) | Put(..) | ArrayLoad(_) | ArrayStore(..) | Access(..))
        && !matches!(op, Intrinsic(_) | MarkConstructed | PublishFence)
        && memory::initialized_by(op).is_none()
}
