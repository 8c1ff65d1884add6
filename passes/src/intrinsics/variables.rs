//! Calls on a `VarHandle`.
//!
//! The runtime gives a handle a key only if it does at this call just what the call's type
//! suggests, and needs no cast. What is left to test is the coordinates.

use oatmill_ir::{ArenaVec, BinaryOp, Condition, Constant, Intrinsic, Op, Value};
use oatmill_model::layout::array_data;
use oatmill_model::{AccessMode, Coordinates, Kind, Storage, VariableUse};

use super::expansion::Expansion;

impl Expansion<'_, '_> {
    pub(super) fn use_variable(
        &mut self,
        mode: AccessMode,
        usage: VariableUse<'_>,
    ) -> Option<Value> {
        let (args, storage) = (self.call.args, usage.storage);
        let key = self.ask(Intrinsic::VariableKey, &args[..1]);
        if usage.coordinates != Coordinates::Element {
            self.require_sign(key, Condition::NE);
        }
        if usage.coordinates != Coordinates::Static {
            self.require_sign(args[1], Condition::NE);
        }
        let (base, offset) = match usage.coordinates {
            Coordinates::Static => (self.constant(Constant::Null), key),
            Coordinates::Field(_) => (args[1], key),
            Coordinates::Element => {
                let class = self.ask(Intrinsic::ClassRecord, &args[1..2]);
                self.require(class, Condition::EQ, key);
                self.require_elements(1);
                self.require_short_offset(args[2], storage);
                (args[1], self.element_offset(args[2], storage.size(), storage))
            }
            Coordinates::Bytes => return self.use_bytes(mode, storage, key),
        };
        let mut operands = ArenaVec::from_iter_in([base, offset], self.function.arena);
        operands.extend_from_slice_copy(&args[args.len() - mode.value_count()..]);
        self.access(mode, storage, &operands)
    }

    /// Requires the array to have so many elements from the index on.
    fn require_elements(&mut self, count: u32) {
        let (array, index) = (self.call.args[1], self.call.args[2]);
        let length = self.compute(Op::ArrayLength, &[array], Kind::Int);
        let others = self.int(count.cast_signed() - 1);
        let limit = self.binary(BinaryOp::Sub, length, others);
        self.require_sign(index, Condition::GE);
        self.require(index, Condition::LT, limit);
    }

    /// An element's offset is an `int` without a sign, and so reaches only 4 GiB into an array.
    fn require_short_offset(&mut self, index: Value, element: Storage) {
        if let Ok(limit) = ((u32::MAX - array_data(element)) / element.size()).try_into() {
            let limit = self.int(limit);
            self.require(index, Condition::LT, limit);
        }
    }

    fn use_bytes(&mut self, mode: AccessMode, storage: Storage, key: Value) -> Option<Value> {
        let args = self.call.args;
        self.require_elements(storage.size());
        let offset = self.element_offset(args[2], 1, Storage::Byte);
        if let Some(&value) = args.get(3) {
            let value = self.in_order(value, storage, key);
            return self.access(mode, storage, &[args[1], offset, value]);
        }
        let value = self.access(mode, storage, &[args[1], offset])?;
        Some(self.in_order(value, storage, key))
    }

    /// Swaps a value's bytes if the key says so.
    fn in_order(&mut self, value: Value, storage: Storage, key: Value) -> Value {
        let mut swapped = self.ask(Intrinsic::ReverseBytes, &[value]);
        if storage.size() == 2 {
            let shift = if storage == Storage::Char { BinaryOp::Ushr } else { BinaryOp::Shr };
            let half = self.int(16);
            swapped = self.binary(shift, swapped, half);
        }
        let native = self.int(Coordinates::NATIVE_ORDER);
        self.select(Condition::EQ, [key, native, value, swapped])
    }
}
