//! The checks that need no class.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::{Inst, Op, Value};

use super::Lowering;
use super::control::Test;
use super::origins::Origins;
use crate::abi::{HelperCall, Sequences, starts_by_accessing};
use crate::trap_codes::{Pseudo, ZERO_DIVISOR};

impl<'a> Lowering<'_, 'a> {
    /// Outside a try region the check is an access that faults, and mostly one that was due anyway.
    /// Inside it must be a branch, as Cranelift knows of no way from a fault to a handler.
    pub(super) fn null_check(&mut self, object: Value, throw: HelperCall<'a>, following: &[Inst]) {
        if self.at.handler.is_some() {
            let (object, throw) = (self.value(object), self.lower_call(throw));
            return self.throw_if(Test::zero(object), throw);
        }
        self.emit.null_fault = Some(Origins::null_code(self.mark_site()));
        let next = following
            .iter()
            .map(|&inst| &self.function[inst])
            .find(|next| !matches!(next.op, Op::Const(_)));
        if !next.is_some_and(|next| starts_by_accessing(next, object)) {
            let object = self.value(object);
            self.emit.class_of(object);
        }
    }

    pub(super) fn bounds_check(&mut self, index: Value, length: Value, throw: HelperCall<'a>) {
        let throw = (!self.can_defer_launchpad()).then(|| self.lower_call(throw));
        let (index, length) = (self.value(index), self.value(length));
        // Cranelift puts a branch's first target last. The single-pass allocator would then carry
        // the arguments of every launchpad through the whole function, in quadratic time.
        let code = match self.is_compact {
            true => IntCC::UnsignedGreaterThan,
            false => IntCC::UnsignedLessThanOrEqual,
        };
        // The right operand may stay in memory, where a late launchpad reads it again. Another thread
        // could have changed an index by then, but not a length.
        let test = match throw.is_none() && self.is_loaded(index) {
            true => self.compare_integers(code.swap_args(), index, length),
            false => self.compare_integers(code, length, index),
        };
        let is_outside = if self.is_compact { test.negated() } else { test };
        match throw {
            Some(throw) => self.throw_if(is_outside, throw),
            None => _ = self.trap_if(is_outside, Pseudo::OutOfBounds),
        }
    }

    fn is_loaded(&mut self, value: clif::Value) -> bool {
        let dfg = self.emit.dfg();
        dfg.value_def(value).inst().is_some_and(|it| dfg.insts[it].opcode() == clif::Opcode::Load)
    }

    pub(super) fn zero_check(&mut self, divisor: Value, throw: HelperCall<'a>) {
        let divisor = self.value(divisor);
        if self.at.handler.is_some() {
            let throw = self.lower_call(throw);
            return self.throw_if(Test::zero(divisor), throw);
        }
        self.mark_site();
        self.emit.ins().trapz(divisor, ZERO_DIVISOR);
    }
}
