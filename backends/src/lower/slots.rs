//! Classes, strings and members that are reached through slots, which fill on first use.

use std::mem::offset_of;

use cranelift_codegen::ir::{self as clif, BlockArg};
use oatmill_ir::{Class, Field, Method, Value};
use oatmill_model::layout::{ClassRecord, SlotRecord};
use oatmill_model::{ClassName, Helper, Kind, Mutf8, Slot, Storage};
use oatmill_oat::Target;

use super::Lowering;
use super::control::{Jump, Test};
use super::launchpads::Rejoin;
use crate::emitter::{ADDRESS, Place};

impl<'a> Lowering<'_, 'a> {
    /// Whose access rights the runtime must check, which it need not for what the compiler bound.
    pub(super) fn referrer(&self, is_bound: bool) -> Option<ClassName<'a>> {
        (!is_bound).then(|| self.running_class())
    }

    /// The class whose bytecode is being lowered, which inlining may have brought here.
    fn running_class(&self) -> ClassName<'a> {
        self.function.locate(self.at.origin.position).0.class
    }

    pub(super) fn class_slot(&self, class: &Class<'a>) -> Slot<'a> {
        Slot::Class { name: class.name, referrer: self.referrer(class.binding.is_some()) }
    }

    /// The slot of a bound field's holder, or an unbound field's own.
    pub(super) fn field_slot(&self, field: &Field<'a>) -> Slot<'a> {
        match field.binding {
            Some(binding) => Slot::Class { name: binding.holder, referrer: None },
            None => Slot::Field {
                field: field.reference,
                access: field.access,
                referrer: self.running_class(),
            },
        }
    }

    /// The slot's `value`, which is zero until it is filled.
    pub(super) fn slot_value(&mut self, slot: Slot<'a>) -> clif::Value {
        let slot = self.emit.address_of(Target::Slot(slot));
        self.emit.load(ADDRESS, Place::at(slot, offset_of!(SlotRecord, value)))
    }

    pub(super) fn string(&mut self, text: Mutf8<'a>) -> clif::Value {
        let slot = Slot::String(text);
        if self.at.is_compact {
            return self.ask_helper(Helper::LoadString, &[slot.into()]);
        }
        let (join, result) = self.add_join(Kind::Ref);
        let launchpad =
            self.launchpad(Helper::Link, &[slot.into()], Rejoin::WithAnswer(join, Storage::Ref));
        let string = self.slot_value(slot);
        self.finish_unless(Test::zero(string), launchpad, join, string);
        result
    }

    pub(super) fn mirror(&mut self, class: &Class<'a>) -> clif::Value {
        let slot = self.class_slot(class);
        if self.at.is_compact {
            return self.ask_helper(Helper::LoadMirror, &[slot.into()]);
        }
        let (join, result) = self.add_join(Kind::Ref);
        let launchpad = self.launchpad(
            Helper::LoadMirror,
            &[slot.into()],
            Rejoin::WithAnswer(join, Storage::Ref),
        );
        let record = self.slot_value(slot);
        self.leave_if(Test::zero(record), launchpad.into());
        let mirror =
            self.emit.load(Storage::Ref, Place::at(record, offset_of!(ClassRecord, mirror)));
        self.finish_unless(Test::zero(mirror), launchpad, join, mirror);
        result
    }

    /// Ends a fast path: takes `answer` to `join` unless the test holds, and goes on there.
    pub(super) fn finish_unless(
        &mut self,
        test: Test,
        launchpad: clif::Block,
        join: clif::Block,
        answer: clif::Value,
    ) {
        self.branch(test, launchpad.into(), Jump { block: join, args: &[BlockArg::Value(answer)] });
        self.emit.switch_to(join);
    }

    pub(super) fn initialize(&mut self, slot: Slot<'a>) {
        if self.at.is_compact {
            self.call_helper(Helper::Initialize, &[slot.into()]);
            return;
        }
        let address = self.emit.address_of(Target::Slot(slot));
        let state = self.emit.load(Storage::Int, Place::at(address, offset_of!(SlotRecord, state)));
        let next = self.add_block();
        self.call_if(Test::zero(state), Helper::Initialize, &[slot.into()], next);
    }

    pub(super) fn field_check(&mut self, field: &Field<'a>) {
        if field.binding.is_none() || field.access.is_static() {
            self.initialize(self.field_slot(field));
        }
    }

    pub(super) fn method_check(&mut self, method: &Method<'a>, receiver: Value) {
        let (receiver, next) = (self.value(receiver), self.add_block());
        self.call_if(Test::zero(receiver), Helper::Link, &[self.method_slot(method).into()], next);
    }
}
