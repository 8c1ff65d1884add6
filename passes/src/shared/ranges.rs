//! The least and greatest that an `int` can be, as far as its definition shows.

use oatmill_ir::{BinaryOp, Constant, Instruction, Op, Value};
use oatmill_model::Storage;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) min: i32,
    pub(crate) max: i32,
}

impl Range {
    pub(crate) const FULL: Self = Self { min: i32::MIN, max: i32::MAX };

    /// The runtime makes no longer array.
    pub(crate) const LENGTHS: Self = Self { min: 0, max: i32::MAX - 2 };

    /// What a location can hold.
    pub(crate) fn of_storage(storage: Storage) -> Self {
        match storage {
            Storage::Boolean => Self { min: 0, max: 1 },
            Storage::Byte => Self { min: i8::MIN.into(), max: i8::MAX.into() },
            Storage::Char => Self { min: 0, max: u16::MAX.into() },
            Storage::Short => Self { min: i16::MIN.into(), max: i16::MAX.into() },
            _ => Self::FULL,
        }
    }

    /// The range of an instruction's result, given those of its arguments. It means nothing for
    /// a value that is no `int`, and is full for a call: native code may leave a boolean's other bits set.
    pub(crate) fn of_result(instruction: &Instruction<'_>, range: impl Fn(Value) -> Self) -> Self {
        match (instruction.op, instruction.args) {
            (Op::Const(Constant::Int(number)), _) => Self { min: number, max: number },
            (Op::Narrow(storage) | Op::ArrayLoad(storage), _) => Self::of_storage(storage),
            (Op::Get(field), _) => Self::of_storage(field.reference.ty.storage()),
            (Op::InstanceOf(..) | Op::Catches(_), _) => Self::of_storage(Storage::Boolean),
            (Op::ArrayLength, _) => Self::LENGTHS,
            (Op::Compare(_), _) => Self { min: -1, max: 1 },
            (Op::Select(_), &[.., if_true, if_false]) => range(if_true).union(range(if_false)),
            (Op::Binary(op), &[left, right]) => Self::of_binary(op, range(left), range(right)),
            _ => Self::FULL,
        }
    }

    fn of_binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let naturals = [left, right].into_iter().filter(|range| range.min >= 0);
        let count = (right.min == right.max).then_some(right.min & 31);
        let max = match op {
            BinaryOp::And => naturals.map(|range| range.max).min(),
            BinaryOp::Or | BinaryOp::Xor if left.min.min(right.min) >= 0 => {
                let bits = i32::BITS - (left.max | right.max).leading_zeros();
                Some(((1_u32 << bits) - 1).cast_signed())
            }
            BinaryOp::Shr | BinaryOp::Ushr if left.min >= 0 => Some(left.max >> count.unwrap_or(0)),
            BinaryOp::Ushr => count.filter(|&count| count > 0).map(|count| i32::MAX >> (count - 1)),
            _ => None,
        };
        max.map_or(Self::FULL, |max| Self { min: 0, max })
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether `storage` holds each of its numbers unchanged.
    pub(crate) fn fits(self, storage: Storage) -> bool {
        let room = Self::of_storage(storage);
        self.union(room) == room
    }
}
