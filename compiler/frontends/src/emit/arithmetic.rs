//! Constants and arithmetic.

use oatmill_classpath::Constant as Loadable;
use oatmill_ir::{Bias, BinaryOp, Constant, Op, Value};
use oatmill_model::{ClassName, Kind, Mutf8, Storage};

use super::Emitter;

/// The constant, if it is a number.
pub(crate) fn number(constant: Loadable<'_>) -> Option<Constant> {
    match constant {
        Loadable::Int(value) => Some(Constant::Int(value)),
        Loadable::Long(value) => Some(Constant::Long(value)),
        Loadable::Float(bits) => Some(Constant::Float(bits)),
        Loadable::Double(bits) => Some(Constant::Double(bits)),
        _ => None,
    }
}

impl<'a> Emitter<'a> {
    /// A number or null.
    pub(crate) fn constant(&mut self, constant: Constant) -> Value {
        self.value(Op::Const(constant), &[], constant.kind())
    }

    /// An `int`.
    pub(crate) fn int(&mut self, value: i32) -> Value {
        self.constant(Constant::Int(value))
    }

    /// An interned string.
    pub(crate) fn string(&mut self, text: Mutf8<'a>) -> Value {
        self.value(Op::String(text), &[], Kind::Ref)
    }

    /// A `java.lang.Class`.
    pub(crate) fn mirror(&mut self, class: ClassName<'a>) -> Value {
        self.value(Op::Mirror(self.class(class)), &[], Kind::Ref)
    }

    /// Arithmetic in the kind of `left`.
    pub(crate) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let kind = self.kind(left);
        if op.is_division() && kind.is_integer() {
            self.effect(Op::ZeroCheck, &[right]);
        }
        self.value(Op::Binary(op), &[left, right], kind)
    }

    /// Unary minus.
    pub(crate) fn negate(&mut self, value: Value) -> Value {
        self.value(Op::Negate, &[value], self.kind(value))
    }

    /// A cast to another kind of number.
    pub(crate) fn convert(&mut self, value: Value, to: Kind) -> Value {
        self.value(Op::Convert, &[value], to)
    }

    /// The value as `storage` holds it. Unless that is smaller than an `int`, it is `value` itself.
    pub(crate) fn narrow(&mut self, storage: Storage, value: Value) -> Value {
        match storage.size() < Storage::Int.size() {
            true => self.value(Op::Narrow(storage), &[value], Kind::Int),
            false => value,
        }
    }

    /// -1, 0 or 1.
    pub(crate) fn compare(&mut self, bias: Bias, left: Value, right: Value) -> Value {
        self.value(Op::Compare(bias), &[left, right], Kind::Int)
    }
}
