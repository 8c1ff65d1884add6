//! Fields and array elements.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::{Barrier, Constant, Field, Value};
use oatmill_model::{Storage, layout};

use super::Lowering;
use crate::abi::Sequences;
use crate::emitter::{Place, WORD};

/// A constant index below this fits an instruction's offset, whatever the element's size.
const MAX_FOLDED_INDEX: i32 = 1 << 27;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn get(&mut self, field: &Field<'a>, args: &[Value]) -> clif::Value {
        let (storage, place) = (field.reference.ty.storage(), self.field_place(field, args));
        if field.may_be_volatile() {
            self.emit.load_volatile(storage, place)
        } else {
            self.emit.load(storage, place)
        }
    }

    pub(super) fn put(&mut self, field: &Field<'a>, barrier: Barrier, args: &[Value]) {
        let value = *args.last().expect("a put has a value");
        let (storage, lowered) = (field.reference.ty.storage(), self.value(value));
        let place = self.field_place(field, args);
        if field.may_be_volatile() {
            self.emit.store_volatile(storage, lowered, place);
        } else {
            self.emit.store(storage, lowered, place);
        }
        self.write_barrier(barrier, storage, value, place);
    }

    fn field_place(&mut self, field: &Field<'a>, args: &[Value]) -> Place {
        let object = (!field.access.is_static()).then(|| self.value(args[0]));
        let scope = self.scope();
        self.emit.field_place(scope, field, object)
    }

    pub(super) fn array_load(
        &mut self,
        storage: Storage,
        array: Value,
        index: Value,
    ) -> clif::Value {
        let place = self.element_place(storage, array, index);
        self.emit.load(storage, place)
    }

    pub(super) fn array_store(&mut self, storage: Storage, barrier: Barrier, args: &[Value]) {
        let (array, index, value) = (args[0], args[1], args[2]);
        let (lowered, place) = (self.value(value), self.element_place(storage, array, index));
        self.emit.store(storage, lowered, place);
        self.write_barrier(barrier, storage, value, place);
    }

    fn element_place(&mut self, storage: Storage, array: Value, index: Value) -> Place {
        let (array, first) = (self.address_of_object(array), layout::array_data(storage));
        if let Some(Constant::Int(index @ 0..MAX_FOLDED_INDEX)) = self.values.constant(index) {
            return Place::at(array, first + index.cast_unsigned() * storage.size());
        }
        let offset = self.size_of_elements(storage, index);
        Place::at(self.emit.ins().iadd(offset, array), first)
    }

    pub(super) fn address_of_object(&mut self, object: Value) -> clif::Value {
        let object = self.value(object);
        self.emit.object_address(object)
    }

    /// The bytes that `count` elements take, as a word. A negative count comes out above 2 GiB.
    pub(super) fn size_of_elements(&mut self, storage: Storage, count: Value) -> clif::Value {
        let count = self.value(count);
        let count = self.emit.ins().uextend(WORD, count);
        match storage.size().trailing_zeros() {
            0 => count,
            shift => self.emit.ins().ishl_imm_u(count, i64::from(shift)),
        }
    }

    pub(super) fn write_barrier(
        &mut self,
        barrier: Barrier,
        storage: Storage,
        value: Value,
        place: Place,
    ) {
        if barrier == Barrier::Needed
            && storage == Storage::Ref
            && self.values.constant(value).is_none()
        {
            self.emit.mark_card_of(place);
        }
    }
}
