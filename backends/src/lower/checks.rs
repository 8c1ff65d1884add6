//! The checks that need no class, and monitors.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData};
use oatmill_ir::{Constant, Inst, Instruction, Op, Value};
use oatmill_model::layout::{NULL_GUARD_SIZE, ObjectHeader, ThreadRecord};
use oatmill_model::{Helper, Storage};

use super::Lowering;
use super::calls::{Argument, is_dispatched};
use super::control::Test;
use super::origins::{Origins, ZERO_DIVISOR};
use crate::emitter::Place;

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
        let is_outside = self.compare_integers(IntCC::UnsignedLessThanOrEqual, length, index);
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
        let requests = self
            .emit
            .load(Storage::Int, Place::at(self.emit.thread, offset_of!(ThreadRecord, requests)));
        let next = self.add_block();
        self.call_if(Test::nonzero(requests), Helper::Suspend, &[], next);
    }

    pub(super) fn monitor_enter(&mut self, object: Value) {
        self.swap_lock(Helper::MonitorEnter, object, |unlocked, owned| (unlocked, owned));
    }

    pub(super) fn monitor_exit(&mut self, object: Value) {
        self.swap_lock(Helper::MonitorExit, object, |unlocked, owned| (owned, unlocked));
    }

    /// `change` gives the lock word before and after. From any other word, `helper` takes over.
    fn swap_lock(
        &mut self,
        helper: Helper,
        object: Value,
        change: fn(clif::Value, clif::Value) -> (clif::Value, clif::Value),
    ) {
        let object = self.value(object);
        let args = [Argument::Value(object)];
        if self.at.is_compact {
            self.call_helper(helper, &args);
            return;
        }
        let unlocked = self.emit.constant(Constant::Int(0));
        let owned = self
            .emit
            .load(Storage::Int, Place::at(self.emit.thread, offset_of!(ThreadRecord, lock_id)));
        let (before, after) = change(unlocked, owned);
        let word = self.emit.address(Place::at(object, offset_of!(ObjectHeader, lock)));
        let found = self.emit.ins().atomic_cas(MemFlagsData::trusted(), word, before, after);
        let has_failed = self.compare_integers(IntCC::NotEqual, found, before);
        let next = self.add_block();
        self.call_if(has_failed, helper, &args, next);
    }
}

/// Whether the first thing that `inst` does is an access that would fault if `object` were null.
fn starts_by_accessing(inst: &Instruction<'_>, object: Value) -> bool {
    inst.args.first() == Some(&object)
        && match inst.op {
            Op::ArrayLength => true,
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
