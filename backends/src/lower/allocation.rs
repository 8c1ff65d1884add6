//! New objects and arrays, bumped off the thread's zeroed buffer.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData};
use oatmill_ir::{Class, Constant, Value};
use oatmill_model::layout::{
    self, ArrayHeader, OBJECT_ALIGNMENT, ObjectHeader, SlotRecord, ThreadRecord,
};
use oatmill_model::{Helper, Kind, Slot, Storage};
use oatmill_oat::Target;

use super::Lowering;
use super::calls::Argument;
use super::launchpads::Rejoin;
use crate::emitter::{ADDRESS, Place, WORD};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn new_object(&mut self, class: &Class<'a>) -> clif::Value {
        let slot = self.class_slot(class);
        let size = class.binding.and_then(|binding| binding.instance_size);
        let args =
            [slot.into(), Argument::Constant(Constant::Int(size.map_or(-1, u32::cast_signed)))];
        let Some(size) = size.filter(|_| self.allocates_inline()) else {
            return self.ask_helper(Helper::NewObject, &args);
        };
        let size = self.emit.ins().iconst(WORD, i64::from(size));
        self.allocate(slot, size, None, Helper::NewObject, &args)
    }

    pub(super) fn new_array(&mut self, class: &Class<'a>, length: Value) -> clif::Value {
        let slot = self.class_slot(class);
        let storage = class.name.component().expect("the class is an array's").storage();
        let shift = Constant::Int(storage.size().trailing_zeros().cast_signed());
        let args = [slot.into(), self.argument(length), Argument::Constant(shift)];
        if !self.allocates_inline() {
            return self.ask_helper(Helper::NewArray, &args);
        }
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
        self.allocate(slot, size, Some(length), Helper::NewArray, &args)
    }

    pub(super) fn new_multi_array(&mut self, class: &Class<'a>, lengths: Value) -> clif::Value {
        let args = [self.class_slot(class).into(), self.argument(lengths)];
        self.ask_helper(Helper::NewMultiArray, &args)
    }

    /// The helpers bump the buffer as quickly, so inline code saves only a call.
    fn allocates_inline(&self) -> bool {
        (self.at.is_in_loop || self.loops.recurs || self.function.is_hot) && !self.at.is_compact
    }

    fn allocate(
        &mut self,
        slot: Slot<'a>,
        size: clif::Value,
        length: Option<Value>,
        helper: Helper,
        args: &[Argument<'a>],
    ) -> clif::Value {
        let (join, result) = self.add_join(Kind::Ref);
        let launchpad = self.launchpad(helper, args, Rejoin::WithAnswer(join, Storage::Ref));
        let top = self.emit.in_thread(offset_of!(ThreadRecord, allocation_top));
        let object = self.emit.load(Storage::Long, top);
        let new_top = self.emit.ins().iadd(object, size);

        // Until the class is initialised its state is zero, and masks the buffer down to nothing.
        // One branch thus does for both checks.
        let slot = self.emit.address_of(Target::Slot(slot));
        let state = self.emit.ins().sload32(
            MemFlagsData::trusted(),
            slot,
            offset_of!(SlotRecord, state) as i32,
        );
        let end =
            self.emit.load(Storage::Long, top.beside(offset_of!(ThreadRecord, allocation_end)));
        let end = self.emit.ins().band(state, end);
        let is_full = self.compare_integers(IntCC::UnsignedGreaterThan, new_top, end);
        self.leave_if(is_full, launchpad.into());

        self.emit.store(Storage::Long, new_top, top);
        let class = self.emit.load(ADDRESS, Place::at(slot, offset_of!(SlotRecord, value)));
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
        self.emit.ins().jump(join, &[BlockArg::Value(object)]);
        self.emit.switch_to(join);
        result
    }
}
