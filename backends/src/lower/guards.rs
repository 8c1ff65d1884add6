//! The tests before an inlined call. None has a slow path: in doubt, the real call is made.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::{Class, Guess, Method, Value};
use oatmill_model::MethodBinding;
use oatmill_model::layout::MethodRecord;
use oatmill_oat::Target;

use super::Lowering;
use crate::emitter::{ADDRESS, Place};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn is_exactly(&mut self, object: Value, class: &Class<'a>) -> clif::Value {
        let object = self.value(object);
        let (own, wanted) = (self.class_of(object), self.slot_value(self.class_slot(class)));
        self.are_equal(own, wanted)
    }

    /// Compares code and not records, so that no slot need be filled. Methods that share their
    /// code do the same.
    pub(super) fn selects(&mut self, receiver: Value, guess: &Guess<'a>) -> clif::Value {
        let receiver = self.value(receiver);
        let record = self.dispatch(receiver, &guess.call);
        let entry = self.emit.load(ADDRESS, Place::at(record, offset_of!(MethodRecord, entry)));
        let guessed = Method { binding: Some(MethodBinding::Direct(guess.holder)), ..guess.call };
        let wanted = self.emit.address_of(Target::Method(self.method_slot(&guessed)));
        self.are_equal(entry, wanted)
    }

    pub(super) fn are_equal(&mut self, left: clif::Value, right: clif::Value) -> clif::Value {
        let is_equal = self.emit.ins().icmp(IntCC::Equal, left, right);
        self.emit.ins().uextend(I32, is_equal)
    }
}
