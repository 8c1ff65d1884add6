//! Terminators, and the edges between blocks.

use std::cmp::Ordering::{Equal, Greater, Less};

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use oatmill_ir::{Block, Condition, Constant, Edge, Op, Terminator, Value};

use super::{Lowering, Origin};
use crate::emitter::{clif_type, integer_code};
use crate::trap_codes::UNREACHABLE;

/// A shorter function seldom has registers to restore.
const MIN_SIZE_TO_SHARE: usize = 32;

/// An edge in Cranelift's terms.
#[derive(Clone, Copy)]
pub(super) struct Jump<'a> {
    pub(super) block: clif::Block,
    pub(super) args: &'a [BlockArg],
}

impl From<clif::Block> for Jump<'_> {
    fn from(block: clif::Block) -> Self {
        Self { block, args: &[] }
    }
}

/// A value that is zero or not, as a condition holds or not.
#[derive(Clone, Copy)]
pub(super) struct Test {
    value: clif::Value,
    holds_if_zero: bool,
}

impl Test {
    pub(super) fn nonzero(value: clif::Value) -> Self {
        Self { value, holds_if_zero: false }
    }

    pub(super) fn zero(value: clif::Value) -> Self {
        Self { value, holds_if_zero: true }
    }

    pub(super) fn negated(self) -> Self {
        Self { holds_if_zero: !self.holds_if_zero, ..self }
    }

    /// The value, and the two outcomes in the order in which Cranelift takes them.
    pub(super) fn arrange<T>(self, if_true: T, if_false: T) -> (clif::Value, T, T) {
        if self.holds_if_zero {
            (self.value, if_false, if_true)
        } else {
            (self.value, if_true, if_false)
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn terminator(&mut self, terminator: Terminator<'a>) {
        match terminator {
            Terminator::Goto(edge) => self.goto(edge),
            Terminator::Branch { condition, args, if_true, if_false } => {
                let (if_true, if_false) = (self.edge(if_true), self.edge(if_false));
                // Cranelift falls into the side that it is given second, unless one is cold.
                let test = self.test(condition, args, !self.emit.is_cold(if_true.block));
                self.branch(test, if_true, if_false);
            }
            Terminator::Switch { value, cases, default } => self.switch(value, cases, default),
            Terminator::Try { normal, handler, .. } => {
                let landing = self.at.handler.take().expect("the instruction was lowered");
                self.goto(normal);
                self.emit.switch_to(landing);
                self.values.pass_safepoint();
                let handler = self.edge(handler);
                self.emit.ins().jump(handler.block, handler.args);
            }
            Terminator::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.return_(value);
            }
            Terminator::Throw { exception, position } => {
                self.at.origin = Origin { position, inst: None };
                let throw = self.lower_call(self.scope().throw(exception));
                self.call_helper(throw, None);
            }
            Terminator::Unreachable => {
                self.emit.ins().trap(UNREACHABLE);
            }
        }
    }

    pub(super) fn return_(&mut self, value: Option<clif::Value>) {
        match self.way_out {
            Some(way_out) => self.emit.ins().jump(way_out, value.map(BlockArg::Value).as_slice()),
            None => self.emit.ins().return_(value.as_slice()),
        };
    }

    /// An epilogue restores the caller's registers, which takes more bytes than a jump. So all ways out
    /// of a long function share one, unless it is hot.
    pub(super) fn share_way_out(&mut self) {
        let function = self.function;
        let is_return =
            |&&block: &&Block| matches!(function[block].terminator, Terminator::Return(_));
        let returns = function.order.iter().filter(is_return).count();
        let can_leave = || function.count(|op| matches!(op, Op::Assume(_))) != 0;
        if !function.is_hot
            && function.size() >= MIN_SIZE_TO_SHARE
            && (returns > 1 || returns == 1 && can_leave())
        {
            self.add_way_out();
        }
    }

    /// Has all returns from now on go through one block.
    pub(super) fn add_way_out(&mut self) {
        let (here, kind) = (self.emit.current_block(), self.function.method.ty.result());
        let (way_out, result) = self.add_join_for(kind.map(|it| it.kind()));
        self.emit.switch_to(way_out);
        self.return_(result);
        self.emit.switch_to(here);
        self.way_out = Some(way_out);
    }

    fn goto(&mut self, edge: Edge<'a>) {
        let target = &self.function[edge.target];
        let can_go_on_here = self.cfg.predecessors(edge.target).len() == 1
            && target.params.is_empty()
            && target.is_cold == self.at.is_cold;
        if can_go_on_here {
            self.blocks[edge.target] = Some(self.emit.current_block());
            self.values.leave_for(edge.target);
        } else {
            if self.blocks[edge.target].is_none() {
                for value in self.loops.wanted(edge.target) {
                    self.values.preload(&mut self.emit, value, edge.target);
                }
            }
            let jump = self.edge(edge);
            self.emit.ins().jump(jump.block, jump.args);
        }
    }

    pub(super) fn edge(&mut self, edge: Edge<'a>) -> Jump<'a> {
        let function = self.function;
        let args = function
            .arena
            .alloc_slice_fill_iter(edge.args.iter().map(|&arg| BlockArg::Value(self.value(arg))));
        self.values.leave_for(edge.target);
        let block = *self.blocks[edge.target].get_or_insert_with(|| {
            let block = self.emit.add_block(function[edge.target].is_cold);
            for &param in &function[edge.target].params {
                self.emit.dfg().append_block_param(block, clif_type(function.kind(param)));
            }
            block
        });
        Jump { block, args }
    }

    pub(super) fn branch(&mut self, test: Test, if_true: Jump<'_>, if_false: Jump<'_>) {
        let (value, nonzero, zero) = test.arrange(if_true, if_false);
        self.emit.ins().brif(value, nonzero.block, nonzero.args, zero.block, zero.args);
    }

    /// Leaves for `exit` if the test holds, and else goes on in a new block.
    pub(super) fn leave_if(&mut self, test: Test, exit: Jump<'_>) {
        let next = self.add_block();
        self.branch(test, exit, next.into());
        self.emit.switch_to(next);
    }

    pub(super) fn compare_integers(
        &mut self,
        code: IntCC,
        left: clif::Value,
        right: clif::Value,
    ) -> Test {
        Test::nonzero(self.emit.ins().icmp(code, left, right))
    }

    /// With `keeps_sense`, an integer test is not turned around even to save an instruction.
    pub(super) fn test(
        &mut self,
        condition: Condition,
        [left, right]: [Value; 2],
        keeps_sense: bool,
    ) -> Test {
        let kind = self.function.kind(left);
        let is_against_zero = self.values.constant(right) == Some(Constant::zero(kind));
        let left = self.value(left);
        if kind.is_floating() {
            let right = self.value(right);
            return self.test_floats(condition, left, right);
        }
        match integer_code(condition) {
            IntCC::NotEqual if is_against_zero => Test::nonzero(left),
            IntCC::Equal if is_against_zero && !keeps_sense => Test::zero(left),
            IntCC::Equal if is_against_zero && let Some(it) = self.emit.opposite(left) => {
                Test::nonzero(it)
            }
            code => {
                let right = self.value(right);
                self.compare_integers(code, left, right)
            }
        }
    }

    /// Not every target has the tests that hold for NaN, so those are made from their opposites.
    fn test_floats(&mut self, condition: Condition, left: clif::Value, right: clif::Value) -> Test {
        let holds_if_zero = condition.holds(None);
        let mut compare = |code| self.emit.ins().fcmp(code, left, right);
        let value = match [Less, Equal, Greater]
            .map(|outcome| condition.holds(Some(outcome)) != holds_if_zero)
        {
            [false, true, false] => compare(FloatCC::Equal),
            [true, false, false] => compare(FloatCC::LessThan),
            [true, true, false] => compare(FloatCC::LessThanOrEqual),
            [false, false, true] => compare(FloatCC::GreaterThan),
            [false, true, true] => compare(FloatCC::GreaterThanOrEqual),
            [true, true, true] => compare(FloatCC::Ordered),
            [true, false, true] => {
                let (less, greater) = (compare(FloatCC::LessThan), compare(FloatCC::GreaterThan));
                self.emit.ins().bor(less, greater)
            }
            [false, false, false] => panic!("{condition:?} is no test"),
        };
        Test { value, holds_if_zero }
    }
}
