//! Proves a bound on demand, by following constraints and definitions back from the value, much as in
//! Bodík, Gupta and Sarkar's ABCD. A phi is proven by induction over its inputs.
//!
//! Each proof has a fixed number of steps to spend, which also limits how deep it recurses.

use oatmill_ir::analysis::{Cfg, Definitions, Dominators};
use oatmill_ir::{ArenaVec, BinaryOp, Block, Function, Op, Table, Terminator, Value};

use super::constraints::Side::{AtLeast, AtMost};
use super::constraints::{Bound, Constraint, Constraints, Point};
use crate::shared::{Range, arithmetic};

const STEPS: u32 = 96;
const MAX_PHI_INPUTS: usize = 6;

pub(super) struct Prover<'f, 'a> {
    function: &'f Function<'a>,
    cfg: &'f Cfg<'a>,
    dominators: &'f Dominators<'a>,
    definitions: Definitions<'a>,
    pub(super) constraints: Constraints<'f, 'a>,
    /// The block that defines each value, and what its definition alone shows.
    values: Table<'a, Value, (Block, Range)>,
    /// The claims that are being proven, outermost first.
    open: ArenaVec<'a, Claim>,
    /// The constraints that the open claims have yet to try.
    leads: ArenaVec<'a, Constraint>,
    steps: u32,
}

#[derive(Clone, Copy)]
struct Claim {
    value: Value,
    bound: Bound,
    /// Whether its inputs are being looked at, for which it may be assumed of an earlier iteration.
    is_assumed: bool,
}

impl<'f, 'a> Prover<'f, 'a> {
    pub(super) fn new(
        function: &'f Function<'a>,
        cfg: &'f Cfg<'a>,
        dominators: &'f Dominators<'a>,
    ) -> Self {
        let mut values = function.per_value((Block::ENTRY, Range::FULL));
        for &block in cfg.reverse_postorder() {
            function[block].params.iter().for_each(|&param| values[param].0 = block);
            for instruction in function.instructions(block) {
                if let Some(result) = instruction.result {
                    values[result] = (block, Range::of_result(instruction, |arg| values[arg].1));
                }
            }
        }
        Self {
            function,
            cfg,
            dominators,
            definitions: Definitions::new(function),
            constraints: Constraints::new(function, cfg, dominators),
            values,
            open: ArenaVec::new_in(function.arena),
            leads: ArenaVec::new_in(function.arena),
            steps: 0,
        }
    }

    pub(super) fn is_in_bounds(&mut self, block: Block, index: Value, length: Value) -> bool {
        self.proves(block, index, Bound::NATURAL) && self.is_below(block, index, length)
    }

    /// Why an index is not [in bounds](Self::is_in_bounds).
    pub(super) fn doubt(&mut self, block: Block, index: Value, length: Value) -> String {
        if self.is_below(block, index, length) {
            return "the index may be negative".into();
        }
        if let Some(constant) = self.constant(index) {
            return format!("the array is not known to have an element {constant}");
        }
        if self.proves(block, index, Bound::below(length).moved(1)) {
            return "the index may equal the array's length".into();
        }
        let base = self.sum(index).map_or(index, |(base, _)| base);
        if base != index && self.is_below(block, base, length) {
            return "adding to the index may take it past the array's end".into();
        }
        // Whatever is less than any other int is less than the greatest.
        let has_limit = self.proves(block, base, Bound::constant(AtMost, i64::from(i32::MAX) - 1))
            || self.is_compared(block, base);
        match has_limit {
            true => "the index's limit is not the array's length".into(),
            false => "nothing limits the index".into(),
        }
    }

    fn is_compared(&self, block: Block, value: Value) -> bool {
        let mut has_bound = false;
        self.constraints.about(value, Point { block, towards: None }, |constraint| {
            has_bound |= matches!(constraint, Constraint::Bounded(Bound { side: AtMost, .. }));
        });
        has_bound
    }

    fn is_below(&mut self, block: Block, index: Value, length: Value) -> bool {
        self.proves(block, index, Bound::below(length))
            // An array of `n + 1` elements has room for `n`.
            || self.sum(length).is_some_and(|(base, addend)| {
                addend > 0
                    && self.proves(block, length, Bound::NATURAL)
                    && self.proves(block, index, Bound::below(base).moved(addend))
            })
    }

    pub(super) fn proves(&mut self, block: Block, value: Value, bound: Bound) -> bool {
        self.steps = STEPS;
        self.holds(value, bound, Point { block, towards: None })
    }

    fn sum(&self, value: Value) -> Option<(Value, i64)> {
        arithmetic::as_sum(self.function, &self.definitions, value)
    }

    fn constant(&self, value: Value) -> Option<i64> {
        let Range { min, max } = self.values[value].1;
        (min == max).then_some(min.into())
    }

    /// The same bound, without a base if that is a constant.
    fn simplified(&self, bound: Bound) -> Bound {
        let constant = bound.base.and_then(|base| self.constant(base));
        constant.map_or(bound, |number| Bound::constant(bound.side, bound.offset + number))
    }

    fn holds(&mut self, value: Value, bound: Bound, at: Point) -> bool {
        let bound = self.simplified(bound);
        let Range { min, max } = self.values[value].1;
        let extreme = if bound.side == AtMost { max } else { min };
        match bound.base {
            Some(base) if base == value => return bound.side.admits(0, bound.offset),
            None if bound.side.admits(extreme.into(), bound.offset) => return true,
            None if min == max => return false,
            _ => {}
        }
        let is_alike = |claim: &&Claim| {
            claim.value == value && (claim.bound.side, claim.bound.base) == (bound.side, bound.base)
        };
        let assumed = self.open.iter().filter(is_alike).rfind(|claim| claim.is_assumed).copied();
        if assumed.is_some_and(|claim| bound.side.admits(claim.bound.offset, bound.offset)) {
            return true;
        }
        let mut at_this_point = self.open.iter().rev().take_while(|claim| !claim.is_assumed);
        let is_new = !at_this_point.any(|claim| is_alike(&claim));
        if self.steps == 0 {
            return false;
        }
        self.steps -= 1;
        self.open.push(Claim { value, bound, is_assumed: false });
        // A claim that is met again goes round in a circle, unless one more constraint settles it.
        let holds = min != max
            && (self.follows_from_facts(value, bound, at, is_new)
                || is_new && assumed.is_none() && self.follows_from_definition(value, bound, at))
            || self.follows_from_range(value, bound, at)
            || self.follows_from_base(value, bound, at);
        self.open.pop();
        holds
    }

    /// Whether the base lies beyond all that the value can be.
    fn follows_from_range(&mut self, value: Value, bound: Bound, at: Point) -> bool {
        let range = self.values[value].1;
        let extreme = i64::from(if bound.side == AtMost { range.max } else { range.min });
        let converse = Bound::constant(bound.side.opposite(), extreme - bound.offset);
        extreme.abs() < i64::from(Range::LENGTHS.max)
            && bound.base.is_some_and(|base| self.holds(base, converse, at))
    }

    /// Whether it holds of what the base is a sum of. If that sum wraps, the bound only gets looser.
    fn follows_from_base(&mut self, value: Value, bound: Bound, at: Point) -> bool {
        bound.base.and_then(|base| self.sum(base)).is_some_and(|(base, addend)| {
            bound.side.admits(addend, 0)
                && self.holds(value, Bound { base: Some(base), ..bound.moved(addend) }, at)
        })
    }

    fn follows_from_facts(
        &mut self,
        value: Value,
        bound: Bound,
        at: Point,
        may_go_on: bool,
    ) -> bool {
        let start = self.leads.len();
        self.constraints.about(value, at, |constraint| self.leads.push(constraint));
        let holds = (start..self.leads.len()).any(|index| match self.leads[index] {
            Constraint::Bounded(known) if known.side != bound.side => false,
            Constraint::Bounded(Bound { base: Some(base), offset, .. }) => {
                let steps = if may_go_on { 0 } else { std::mem::take(&mut self.steps) };
                let holds = self.holds(base, bound.moved(-offset), at);
                self.steps += steps;
                holds
            }
            Constraint::Bounded(known) => {
                bound.base.is_none() && bound.side.admits(known.offset, bound.offset)
            }
            // What is not just beyond the bound need only be shown to go no further than that.
            Constraint::DiffersFrom(other) => {
                let looser = bound.moved(bound.side.outwards());
                looser == self.simplified(Bound { base: Some(other), offset: 0, ..bound })
                    && self.holds(value, looser, at)
            }
        });
        self.leads.truncate(start);
        holds
    }

    fn follows_from_definition(&mut self, value: Value, bound: Bound, at: Point) -> bool {
        if let Some((base, addend)) = self.sum(value) {
            // A sum that wraps ends up on the near side of where it should be.
            let room = if addend > 0 { i32::MAX } else { i32::MIN };
            let no_wrap = Bound::constant(bound.side.opposite(), i64::from(room) - addend);
            return self.holds(base, bound.moved(-addend), at)
                && (bound.side.admits(0, addend) || self.holds(base, no_wrap, at));
        }
        let Some(definition) = self.definitions.of(self.function, value) else {
            return self.holds_of_phi(value, bound);
        };
        match (definition.op, definition.args) {
            (Op::Binary(op), &[left, right]) => self.holds_of_binary(op, left, right, bound, at),
            (Op::Select(condition), &[left, right, if_true, if_false]) => {
                // A minimum or a maximum is bounded on one side by either of its operands.
                let relation = if if_true == left { condition } else { condition.mirrored() };
                let is_extreme = [[left, right], [right, left]].contains(&[if_true, if_false])
                    && Bound::implied_by(relation, if_false).map(|it| it.side).eq([bound.side]);
                match is_extreme {
                    true => self.holds(if_true, bound, at) || self.holds(if_false, bound, at),
                    false => self.holds(if_true, bound, at) && self.holds(if_false, bound, at),
                }
            }
            _ => false,
        }
    }

    fn holds_of_binary(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        bound: Bound,
        at: Point,
    ) -> bool {
        use BinaryOp::{And, Div, Rem, Shr, Sub, Ushr};
        const NATURAL: Bound = Bound::NATURAL;
        let is_just_natural = bound.base.is_none() && bound.offset <= 0;
        let mut holds = |value, bound| self.holds(value, bound, at);
        match (op, bound.side) {
            (And, AtMost) => {
                [right, left].into_iter().any(|it| holds(it, bound) && holds(it, NATURAL))
            }
            (And, AtLeast) => is_just_natural && (holds(right, NATURAL) || holds(left, NATURAL)),
            // The divisor is not zero, or the value would not exist.
            (Rem, AtMost) => holds(right, bound.moved(1)) && holds(right, NATURAL),
            (Rem | Shr | Ushr, AtLeast) => is_just_natural && holds(left, NATURAL),
            (Shr | Ushr, AtMost) => holds(left, bound) && holds(left, NATURAL),
            (Div, AtLeast) => is_just_natural && holds(right, NATURAL) && holds(left, NATURAL),
            // The difference of two natural numbers does not wrap.
            (Div | Sub, AtMost) => {
                holds(left, bound) && holds(right, NATURAL) && holds(left, NATURAL)
            }
            (Sub, AtLeast) => {
                let within = Bound { side: AtMost, base: Some(left), offset: -bound.offset.max(0) };
                bound.base.is_none() && holds(right, within) && holds(right, NATURAL)
            }
            _ => false,
        }
    }

    fn holds_of_phi(&mut self, phi: Value, bound: Bound) -> bool {
        let (function, block) = (self.function, self.values[phi].0);
        // The base must be the same on the way in as it is afterwards.
        let is_base_fixed = bound.base.is_none_or(|base| {
            let home = self.values[base].0;
            home != block && self.dominators.dominates(home, block)
        });
        let sources = self.cfg.predecessors(block);
        let place = function[block].params.iter().take(STEPS as usize).position(|&it| it == phi);
        let (Some(place), 1..=MAX_PHI_INPUTS, true) = (place, sources.len(), is_base_fixed) else {
            return false;
        };
        self.open.push(Claim { value: phi, bound, is_assumed: true });
        let holds = sources.iter().all(|&source| {
            let (terminator, at) =
                (function[source].terminator, Point { block: source, towards: Some(block) });
            let mut edges = terminator.edges().filter(|edge| edge.target == block);
            !matches!(terminator, Terminator::Switch { .. })
                && edges.all(|edge| self.holds(edge.args[place], bound, at))
        });
        self.open.pop();
        holds
    }
}
