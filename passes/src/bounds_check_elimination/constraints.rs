//! What branches and checks say about the order of ints.
//!
//! Bounds are about whole numbers: adding an offset never wraps.

use std::cmp::Ordering::{Equal, Greater, Less};

use oatmill_ir::analysis::{Cfg, Dominators};
use oatmill_ir::{Block, Condition, Function, Instruction, Op, Terminator, Value};
use oatmill_model::Kind;

use crate::shared::Lists;

/// How many of a value's latest constraints are consulted, of each sort. This keeps the pass linear.
const WINDOW: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    AtMost,
    AtLeast,
}

impl Side {
    pub(super) fn opposite(self) -> Self {
        if self == Self::AtMost { Self::AtLeast } else { Self::AtMost }
    }

    /// Whether `number` lies on this side of `limit`.
    pub(super) fn admits(self, number: i64, limit: i64) -> bool {
        if self == Self::AtMost { number <= limit } else { number >= limit }
    }

    /// One step to the other side.
    pub(super) fn outwards(self) -> i64 {
        if self == Self::AtMost { 1 } else { -1 }
    }
}

/// That something is at most, or at least, `base + offset`. Without a base it is just `offset`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bound {
    pub(super) side: Side,
    pub(super) base: Option<Value>,
    pub(super) offset: i64,
}

impl Bound {
    pub(super) const NATURAL: Self = Self::constant(Side::AtLeast, 0);

    pub(super) const fn constant(side: Side, offset: i64) -> Self {
        Self { side, base: None, offset }
    }

    pub(super) fn below(limit: Value) -> Self {
        Self { side: Side::AtMost, base: Some(limit), offset: -1 }
    }

    pub(super) fn moved(self, by: i64) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    /// The bounds of a value that stands in this relation to `other`.
    pub(super) fn implied_by(relation: Condition, other: Value) -> impl Iterator<Item = Self> {
        let sides = [(Side::AtMost, Greater), (Side::AtLeast, Less)].into_iter();
        sides.filter(move |&(_, beyond)| !relation.holds(Some(beyond))).map(move |(side, _)| {
            let offset = if relation.holds(Some(Equal)) { 0 } else { -side.outwards() };
            Self { side, base: Some(other), offset }
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Constraint {
    Bounded(Bound),
    DiffersFrom(Value),
}

/// Where constraints are asked for: in a block, or on its edges to another.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) block: Block,
    pub(super) towards: Option<Block>,
}

pub(super) struct Constraints<'f, 'a> {
    function: &'f Function<'a>,
    dominators: &'f Dominators<'a>,
    /// What holds from the top of a block. These are all found beforehand, for the sake of loops.
    on_entry: Lists<'a, Value, (Block, Constraint)>,
    /// What the instructions that the walk has passed show.
    checked: Lists<'a, Value, (Block, Constraint)>,
}

impl<'f, 'a> Constraints<'f, 'a> {
    pub(super) fn new(
        function: &'f Function<'a>,
        cfg: &Cfg<'a>,
        dominators: &'f Dominators<'a>,
    ) -> Self {
        let lists = || Lists::new(function.arena, function.value_count());
        let mut on_entry = lists();
        for &block in dominators.preorder() {
            let sources = cfg.predecessors(block).iter();
            let mut entries = sources.filter(|&&source| !dominators.dominates(block, source));
            if let (Some(&source), None) = (entries.next(), entries.next()) {
                along(function, source, block, |value, constraint| {
                    on_entry.push(value, (block, constraint))
                });
            }
        }
        Self { function, dominators, on_entry, checked: lists() }
    }

    /// Takes note of an instruction that has completed.
    pub(super) fn learn_from(&mut self, block: Block, instruction: &Instruction<'a>) {
        shown_by(instruction, |value, constraint| self.checked.push(value, (block, constraint)));
    }

    /// Hands each constraint about `value` to `take`.
    pub(super) fn about(&self, value: Value, at: Point, mut take: impl FnMut(Constraint)) {
        if let Some(target) = at.towards {
            along(self.function, at.block, target, |subject, constraint| {
                if subject == value {
                    take(constraint);
                }
            });
        }
        let known = self.on_entry.of(value).take(WINDOW).chain(self.checked.of(value).take(WINDOW));
        known.filter(|known| self.dominators.dominates(known.0, at.block)).for_each(|k| take(k.1));
    }
}

/// The constraints that hold on the way from `source` to `target`.
fn along(
    function: &Function<'_>,
    source: Block,
    target: Block,
    mut take: impl FnMut(Value, Constraint),
) {
    match function[source].terminator {
        Terminator::Try { inst, normal, .. } if normal.target == target => {
            shown_by(&function[inst], take);
        }
        Terminator::Branch { condition, args: [left, right], if_true, if_false }
            if function.kind(left) == Kind::Int && if_true.target != if_false.target =>
        {
            let found =
                if if_true.target == target { condition } else { condition.negated(Kind::Int) };
            for (subject, relation, other) in
                [(left, found, right), (right, found.mirrored(), left)]
            {
                Bound::implied_by(relation, other)
                    .for_each(|it| take(subject, Constraint::Bounded(it)));
                if relation == Condition::NE {
                    take(subject, Constraint::DiffersFrom(other));
                }
            }
        }
        _ => {}
    }
}

fn shown_by(instruction: &Instruction<'_>, mut take: impl FnMut(Value, Constraint)) {
    let mut bound = |value, bound| take(value, Constraint::Bounded(bound));
    match (instruction.op, instruction.args) {
        (Op::BoundsCheck, &[index, length]) => {
            bound(index, Bound::NATURAL);
            bound(index, Bound::below(length));
            bound(length, Bound { side: Side::AtLeast, base: Some(index), offset: 1 });
        }
        (Op::NewArray(_), &[length]) => bound(length, Bound::NATURAL),
        _ => {}
    }
}
