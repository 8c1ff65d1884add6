//! New objects and arrays, bumped off the thread's zeroed buffer.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData};
use oatmill_ir::{Class, Constant, Value};
use oatmill_model::layout::{
    self, ArrayHeader, OBJECT_ALIGNMENT, ObjectHeader, SlotRecord, ThreadRecord,
};
use oatmill_model::{Kind, Storage};
use oatmill_oat::RelocationTarget;

use super::Lowering;
use super::calls::Given;
use super::launchpads::Rejoin;
use crate::abi::{ADDRESS, HelperCall, Sequences};
use crate::emitter::{Place, WORD};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn new_object(&mut self, class: &Class<'a>, call: HelperCall<'a>) -> clif::Value {
        let call = self.lower_call(call);
        let size = class.binding.and_then(|binding| binding.instance_size);
        let Some(size) = size.filter(|_| self.allocates_inline()) else {
            return self.allocate_by(call);
        };
        let size = self.emit.ins().iconst(WORD, i64::from(size));
        self.allocate(class, size, None, call)
    }

    pub(super) fn new_array(
        &mut self,
        class: &Class<'a>,
        length: Value,
        call: HelperCall<'a>,
    ) -> clif::Value {
        let call = self.lower_call(call);
        if !self.allocates_inline() {
            return self.allocate_by(call);
        }
        let storage = class.name.component().expect("the class is an array's").storage();
        // A negative length needs no check of its own: no buffer has room for it.
        let mask = i64::from(OBJECT_ALIGNMENT - 1);
        let padded_header = i64::from(layout::array_data(storage)) + mask;
        let size = if let Some(Constant::Int(length)) = self.values.constant(length) {
            let elements = i64::from(length.cast_unsigned()) * i64::from(storage.size());
            self.emit.ins().iconst(WORD, (elements + padded_header) & !mask)
        } else {
            let elements = self.size_of_elements(storage, length);
            let padded = self.emit.ins().iadd_imm_s(elements, padded_header);
            self.emit.ins().band_imm_s(padded, !mask)
        };
        self.allocate(class, size, Some(length), call)
    }

    fn allocate_by(&mut self, call: HelperCall<'a, Given>) -> clif::Value {
        self.call_helper(call, Some(Storage::Ref)).expect("a result is wanted")
    }

    /// The helpers bump the buffer as quickly, so inline code saves only a call.
    fn allocates_inline(&self) -> bool {
        (self.at.is_in_loop || self.loops.recurs || self.function.is_hot) && !self.at.is_compact
    }

    fn allocate(
        &mut self,
        class: &Class<'a>,
        size: clif::Value,
        length: Option<Value>,
        call: HelperCall<'a, Given>,
    ) -> clif::Value {
        let (join, result) = self.add_join(Kind::Ref);
        let launchpad = self.launchpad(call, Rejoin::At(join, Some(Storage::Ref)));
        let top = self.emit.in_thread(offset_of!(ThreadRecord, allocation_top));
        let object = self.emit.load(Storage::Long, top);
        let new_top = self.emit.ins().iadd(object, size);

        let is_ready = class.record().is_some_and(|record| record.is_ready);
        let slot = (!is_ready)
            .then(|| self.emit.address_of(RelocationTarget::Slot(self.scope().class_slot(class))));
        // Until the class is initialised its state is zero, and masks the buffer down to nothing.
        // One branch thus does for both checks.
        let state = slot.map(|slot| {
            self.emit.ins().sload32(
                MemFlagsData::trusted(),
                slot,
                offset_of!(SlotRecord, state) as i32,
            )
        });
        let end =
            self.emit.load(Storage::Long, top.beside(offset_of!(ThreadRecord, allocation_end)));
        let end = state.map_or(end, |state| self.emit.ins().band(state, end));
        let is_full = self.compare_integers(IntCC::UnsignedGreaterThan, new_top, end);
        self.leave_if(is_full, launchpad.into());

        self.emit.store(Storage::Long, new_top, top);
        let scope = self.scope();
        let class = match slot {
            Some(slot) => self.emit.load(ADDRESS, Place::at(slot, offset_of!(SlotRecord, value))),
            None => self.emit.record_of(scope, class),
        };
        self.emit.store(ADDRESS, class, Place::at(object, offset_of!(ObjectHeader, class)));
        if let Some(length) = length {
            let length = self.value(length);
            self.emit.store(
                Storage::Int,
                length,
                Place::at(object, offset_of!(ArrayHeader, length)),
            );
        }
        self.order_accesses();
        let reference = self.emit.shift_right(object, layout::REFERENCE_SHIFT);
        self.emit.ins().jump(join, &[BlockArg::Value(reference)]);
        self.emit.switch_to(join);
        result
    }
}
