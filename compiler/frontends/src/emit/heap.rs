//! Objects, fields, arrays and monitors.

use oatmill_ir::{ArrayData, Barrier, Field, Nullness, Op, Value};
use oatmill_model::{ClassName, FieldAccess, FieldRef, Kind, Storage};

use super::Emitter;

impl<'a> Emitter<'a> {
    /// Throws if `object` is null.
    pub(crate) fn null_check(&mut self, object: Value) {
        self.effect(Op::NullCheck, &[object]);
    }

    /// An instance on which no constructor has run.
    pub(crate) fn new_object(&mut self, class: ClassName<'a>) -> Value {
        self.value(Op::New(self.class(class)), &[], Kind::Ref)
    }

    /// Throws unless `object` is null or an instance of `class`.
    pub(crate) fn check_cast(&mut self, class: ClassName<'a>, object: Value) {
        self.effect(Op::CastCheck(self.class(class), Nullness::MaybeNull), &[object]);
    }

    /// 1 if `object` is an instance of `class`, and else 0.
    pub(crate) fn instance_of(&mut self, class: ClassName<'a>, object: Value) -> Value {
        self.value(Op::InstanceOf(self.class(class), Nullness::MaybeNull), &[object], Kind::Int)
    }

    /// Locks an object.
    pub(crate) fn monitor_enter(&mut self, object: Value) {
        self.null_check(object);
        self.effect(Op::MonitorEnter, &[object]);
    }

    /// Unlocks an object.
    pub(crate) fn monitor_exit(&mut self, object: Value) {
        self.null_check(object);
        self.effect(Op::MonitorExit, &[object]);
    }

    /// Reads a field, which is static if there is no object.
    pub(crate) fn get(&mut self, field: FieldRef<'a>, object: Option<Value>) -> Value {
        let access = object.map_or(FieldAccess::GetStatic, |_| FieldAccess::Get);
        let checked = self.check_field(field, access, object);
        self.value(Op::Get(checked), object.as_slice(), field.ty.kind())
    }

    /// Writes a field, which is static if there is no object.
    pub(crate) fn put(&mut self, field: FieldRef<'a>, object: Option<Value>, mut value: Value) {
        let access = object.map_or(FieldAccess::PutStatic, |_| FieldAccess::Put);
        let checked = self.check_field(field, access, object);
        if field.ty.storage() == Storage::Boolean {
            value = self.narrow(Storage::Boolean, value);
        }
        match object {
            Some(object) => self.effect(Op::Put(checked, Barrier::Needed), &[object, value]),
            None => self.effect(Op::Put(checked, Barrier::Needed), &[value]),
        }
    }

    fn check_field(
        &mut self,
        reference: FieldRef<'a>,
        access: FieldAccess,
        object: Option<Value>,
    ) -> &'a Field<'a> {
        let field = self.arena().alloc(Field { reference, access, binding: None });
        self.effect(Op::FieldCheck(field), &[]);
        if let Some(object) = object {
            self.null_check(object);
        }
        field
    }

    /// A zeroed array of the array class `class`.
    pub(crate) fn new_array(&mut self, class: ClassName<'a>, length: Value) -> Value {
        self.value(Op::NewArray(self.class(class)), &[length], Kind::Ref)
    }

    /// An array of the array class `class`, whose elements are stored as `element`.
    pub(crate) fn array_of(
        &mut self,
        class: ClassName<'a>,
        element: Storage,
        values: &[Value],
    ) -> Value {
        let length = self.int(values.len() as i32);
        let array = self.new_array(class, length);
        for (&value, index) in values.iter().zip(0..) {
            let index = self.int(index);
            self.store_in_bounds(element, array, index, value);
        }
        array
    }

    /// Nested arrays of the array class `class`, with the outermost length first.
    pub(crate) fn new_multi_array(&mut self, class: ClassName<'a>, lengths: &[Value]) -> Value {
        if let [length] = *lengths {
            return self.new_array(class, length);
        }
        let lengths = self.array_of(ClassName::plain("[I"), Storage::Int, lengths);
        self.value(Op::NewMultiArray(self.class(class)), &[lengths], Kind::Ref)
    }

    /// The number of an array's elements.
    pub(crate) fn array_length(&mut self, array: Value) -> Value {
        self.null_check(array);
        self.value(Op::ArrayLength, &[array], Kind::Int)
    }

    /// Reads an element.
    pub(crate) fn array_load(&mut self, element: Storage, array: Value, index: Value) -> Value {
        self.check_index(array, index);
        self.value(Op::ArrayLoad(element), &[array, index], element.kind())
    }

    /// Writes an element.
    pub(crate) fn array_store(
        &mut self,
        element: Storage,
        array: Value,
        index: Value,
        value: Value,
    ) {
        self.check_index(array, index);
        self.store_in_bounds(element, array, index, value);
    }

    /// Copies little-endian elements over the start of an array, or throws and copies none.
    pub(crate) fn fill_array(&mut self, array: Value, element: Storage, bytes: &'a [u8]) {
        let Some(last) = (bytes.len() / element.size() as usize).checked_sub(1) else {
            return self.null_check(array);
        };
        let last = self.int(last.try_into().unwrap_or(i32::MAX));
        self.check_index(array, last);
        self.effect(Op::FillArray(self.arena().alloc(ArrayData { element, bytes })), &[array]);
    }

    fn check_index(&mut self, array: Value, index: Value) {
        let length = self.array_length(array);
        self.effect(Op::BoundsCheck, &[index, length]);
    }

    fn store_in_bounds(&mut self, element: Storage, array: Value, index: Value, value: Value) {
        if element == Storage::Ref {
            self.effect(Op::StoreCheck, &[array, value]);
        }
        self.effect(Op::ArrayStore(element, Barrier::Needed), &[array, index, value]);
    }
}
