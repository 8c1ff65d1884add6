//! Casts, `instanceof` and array stores, each in constant time.
//!
//! A slot that is not yet filled matches nothing, so the slow path is also what loads the class.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use oatmill_ir::{Class, Constant, Nullness, Value};
use oatmill_model::layout::{self, ClassRecord};
use oatmill_model::{Helper, Kind, Storage};

use super::Lowering;
use super::calls::Argument;
use super::control::{Jump, Test};
use super::launchpads::Rejoin;
use crate::emitter::{ADDRESS, Place};

/// What an object's class says about its being an instance of another.
enum Evidence {
    /// The other's record exactly if it is one.
    Ancestor(clif::Value),
    /// An entry of its dispatch cache, which may be about something else.
    Cached(clif::Value),
}

impl<'a> Lowering<'_, 'a> {
    fn evidence(&mut self, object: clif::Value, class: &Class<'a>) -> Evidence {
        let own = self.class_of(object);
        let binding = class.binding.unwrap_or_default();
        match binding.depth.and_then(layout::display_entry) {
            _ if binding.is_exact => Evidence::Ancestor(own),
            Some(offset) => Evidence::Ancestor(self.emit.load(ADDRESS, Place::at(own, offset))),
            None => Evidence::Cached(self.cache_entry(own, layout::class_cache_index(class.name))),
        }
    }

    pub(super) fn cast_check(&mut self, object: Value, class: &Class<'a>, nullness: Nullness) {
        let (object, slot) = (self.value(object), self.class_slot(class));
        let args = [Argument::Value(object), slot.into()];
        if self.at.is_compact {
            self.call_helper(Helper::CheckCast, &args);
            return;
        }
        let next = self.add_block();
        if nullness == Nullness::MaybeNull {
            self.leave_if(Test::zero(object), next.into());
        }
        let (evidence, wanted) = (self.evidence(object, class), self.slot_value(slot));
        let (found, wanted) = match evidence {
            Evidence::Ancestor(record) => (record, wanted),
            Evidence::Cached(entry) => (entry, self.emit.ins().bor_imm_u(wanted, 1_i64 << 32)),
        };
        let is_in_doubt = self.compare_integers(IntCC::NotEqual, found, wanted);
        self.call_if(is_in_doubt, Helper::CheckCast, &args, next);
    }

    pub(super) fn instance_of(
        &mut self,
        helper: Helper,
        object: Value,
        class: &Class<'a>,
        nullness: Nullness,
    ) -> clif::Value {
        let (object, slot) = (self.value(object), self.class_slot(class));
        let args = [Argument::Value(object), slot.into()];
        if self.at.is_compact {
            return self.ask_any_helper(helper, &args, Storage::Int);
        }
        let (join, result) = self.add_join(Kind::Int);
        let launchpad = self.launchpad(helper, &args, Rejoin::WithAnswer(join, Storage::Int));
        if nullness == Nullness::MaybeNull {
            let no = BlockArg::Value(self.emit.constant(Constant::Int(0)));
            self.leave_if(Test::zero(object), Jump { block: join, args: &[no] });
        }
        let (evidence, wanted) = (self.evidence(object, class), self.slot_value(slot));
        let (is_in_doubt, answer) = match evidence {
            Evidence::Ancestor(record) => {
                let is_same = self.emit.ins().icmp(IntCC::Equal, record, wanted);
                (Test::zero(wanted), self.emit.ins().uextend(I32, is_same))
            }
            Evidence::Cached(entry) => {
                let answer = self.emit.ins().ushr_imm_u(entry, 32);
                let [answer, key, wanted] =
                    [answer, entry, wanted].map(|word| self.emit.ins().ireduce(I32, word));
                (self.compare_integers(IntCC::NotEqual, key, wanted), answer)
            }
        };
        self.finish_unless(is_in_doubt, launchpad, join, answer);
        result
    }

    pub(super) fn store_check(&mut self, array: Value, element: Value) {
        let (array, element) = (self.value(array), self.value(element));
        let args = [array, element].map(Argument::Value);
        if self.at.is_compact {
            self.call_helper(Helper::CheckStore, &args);
            return;
        }
        let next = self.add_block();
        self.leave_if(Test::zero(element), next.into());
        let (array_class, element_class) = (self.class_of(array), self.class_of(element));
        let wanted = self
            .emit
            .load(Storage::Int, Place::at(array_class, offset_of!(ClassRecord, component)));
        let offset = self
            .emit
            .load(ADDRESS, Place::at(array_class, offset_of!(ClassRecord, component_offset)));
        let entry = self.emit.ins().iadd(element_class, offset);
        let found = self.emit.load(Storage::Int, Place::at(entry, 0));
        let is_in_doubt = self.compare_integers(IntCC::NotEqual, wanted, found);
        self.call_if(is_in_doubt, Helper::CheckStore, &args, next);
    }
}
