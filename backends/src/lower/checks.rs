//! The checks that need no class.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use oatmill_ir::{Inst, Instruction, Intrinsic, Op, Value};
use oatmill_model::layout::{NULL_GUARD_SIZE, ThreadRecord};
use oatmill_model::{Helper, Storage};

use super::Lowering;
use super::calls::is_dispatched;
use super::control::Test;
use super::origins::{Origins, ZERO_DIVISOR};

impl Lowering<'_, '_> {
    /// Outside a try region the check is an access that faults, and mostly one that was due anyway.
    /// Inside it must be a branch, as Cranelift knows of no way from a fault to a handler.
    pub(super) fn null_check(&mut self, object: Value, following: &[Inst]) {
        let lowered = self.value(object);
        if self.at.handler.is_some() {
            return self.throw_if(Test::zero(lowered), Helper::ThrowNullPointer, &[]);
        }
        self.at.null_fault = Some(Origins::null_code(self.mark_site()));
        let next = following
            .iter()
            .map(|&inst| &self.function[inst])
            .find(|next| !matches!(next.op, Op::Const(_)));
        if !next.is_some_and(|next| starts_by_accessing(next, object)) {
            self.class_of(lowered);
        }
    }

    pub(super) fn bounds_check(&mut self, index: Value, length: Value) {
        let args = [self.argument(index), self.argument(length)];
        let (index, length) = (self.value(index), self.value(length));
        // Cranelift puts a branch's first target last. The single-pass allocator would then carry
        // the arguments of every launchpad through the whole function, in quadratic time.
        let is_outside = match self.is_compact {
            true => self.compare_integers(IntCC::UnsignedGreaterThan, length, index).negated(),
            false => self.compare_integers(IntCC::UnsignedLessThanOrEqual, length, index),
        };
        self.throw_if(is_outside, Helper::ThrowBounds, &args);
    }

    pub(super) fn zero_check(&mut self, divisor: Value) {
        let divisor = self.value(divisor);
        if self.at.handler.is_some() {
            return self.throw_if(Test::zero(divisor), Helper::ThrowDivideByZero, &[]);
        }
        self.mark_site();
        self.emit.ins().trapz(divisor, ZERO_DIVISOR);
    }

    pub(super) fn suspend_check(&mut self) {
        let requests = self.emit.in_thread(offset_of!(ThreadRecord, requests));
        let requests = self.emit.load(Storage::Int, requests);
        let next = self.add_block();
        self.call_if(Test::nonzero(requests), Helper::Suspend, &[], next);
    }
}

/// Whether the first thing that `inst` does is an access that would fault if `object` were null.
fn starts_by_accessing(inst: &Instruction<'_>, object: Value) -> bool {
    inst.args.first() == Some(&object)
        && match inst.op {
            Op::ArrayLength | Op::Intrinsic(Intrinsic::ClassRecord) => true,
            Op::Get(field) | Op::Put(field, _) => {
                !field.access.is_static()
                    && field.binding.is_some_and(|binding| {
                        !binding.is_volatile && binding.offset < NULL_GUARD_SIZE
                    })
            }
            Op::Call(method, _) => is_dispatched(method),
            _ => false,
        }
}
