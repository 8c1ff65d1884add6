//! What can be known of a value, and what each operation makes of that.

use std::cmp::Ordering;
use std::ops::Index;

use oatmill_ir::{BinaryOp, Condition, Constant, Function, Instruction, Op, Table, Value};
use oatmill_model::Kind;

use crate::shared::arithmetic;

/// A point of the lattice. A value's fact only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    /// No path to its definition has been found.
    Unreached,
    Constant(Constant),
    ArrayOfLength(i32),
    Varying,
}

impl Fact {
    /// The fact of a value that may be either.
    pub(super) fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, only) | (only, Self::Unreached) => only,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

/// What is certain to become of a check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Passes,
    Throws,
    /// Either may happen, or it is no check.
    Open,
}

/// The fact of each value.
pub(super) struct Facts<'a>(pub(super) Table<'a, Value, Fact>);

impl Index<Value> for Facts<'_> {
    type Output = Fact;

    fn index(&self, value: Value) -> &Fact {
        &self.0[value]
    }
}

impl Facts<'_> {
    pub(super) fn constant(&self, value: Value) -> Option<Constant> {
        match self[value] {
            Fact::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub(super) fn integer(&self, value: Value) -> Option<i64> {
        self.constant(value).and_then(arithmetic::integer)
    }

    fn is_null(&self, value: Value) -> bool {
        self[value] == Fact::Constant(Constant::Null)
    }

    pub(super) fn verdict(&self, instruction: &Instruction<'_>) -> Verdict {
        let passes_if = |holds| if holds { Verdict::Passes } else { Verdict::Throws };
        match (instruction.op, instruction.args) {
            (Op::NullCheck, &[reference]) if self.is_null(reference) => Verdict::Throws,
            (Op::CastCheck(..) | Op::InstanceOf(..) | Op::StoreCheck, &[.., reference])
                if self.is_null(reference) =>
            {
                Verdict::Passes
            }
            (Op::ZeroCheck, &[divisor]) => {
                self.integer(divisor).map_or(Verdict::Open, |divisor| passes_if(divisor != 0))
            }
            (Op::BoundsCheck, &[index, length]) => match [index, length].map(|n| self.integer(n)) {
                [Some(index), Some(length)] => passes_if((0..length).contains(&index)),
                [Some(..0), _] | [_, Some(0)] => Verdict::Throws,
                _ => Verdict::Open,
            },
            (Op::NewArray(_), &[length]) if self.integer(length).is_some_and(|n| n < 0) => {
                Verdict::Throws
            }
            _ => Verdict::Open,
        }
    }

    /// The fact of an instruction's result, which is of this kind.
    pub(super) fn of_result(
        &self,
        function: &Function<'_>,
        instruction: &Instruction<'_>,
        kind: Kind,
    ) -> Fact {
        let constant = match (instruction.op, instruction.args) {
            (Op::Const(constant), _) => Some(constant),
            (Op::Negate | Op::Convert | Op::Narrow(_), &[operand]) => self
                .constant(operand)
                .and_then(|operand| arithmetic::unary(instruction.op, operand, kind)),
            (Op::Binary(op), &[left, right]) => self.binary(op, left, right, kind),
            (Op::Compare(bias), &[left, right]) => self
                .outcome(function, left, right)
                .map(|outcome| Constant::Int(arithmetic::three_way(bias, outcome))),
            (Op::Select(condition), &[left, right, if_true, if_false]) => {
                return match self.decide(function, condition, [left, right]) {
                    Some(holds) => self[if holds { if_true } else { if_false }],
                    None => self[if_true].meet(self[if_false]),
                };
            }
            (Op::InstanceOf(..), &[reference]) if self.is_null(reference) => Some(Constant::Int(0)),
            (Op::NewArray(_), &[length]) => match self[length] {
                Fact::Constant(Constant::Int(length)) => return Fact::ArrayOfLength(length),
                _ => None,
            },
            (Op::ArrayLength, &[array]) => match self[array] {
                Fact::ArrayOfLength(length) => Some(Constant::Int(length)),
                _ => None,
            },
            _ => None,
        };
        constant.map_or(Fact::Varying, Fact::Constant)
    }

    fn binary(&self, op: BinaryOp, left: Value, right: Value, kind: Kind) -> Option<Constant> {
        use BinaryOp::{And, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
        if let (Some(left), Some(right)) = (self.constant(left), self.constant(right)) {
            return arithmetic::binary(op, left, right);
        }
        // One operand of an integer operation can decide it alone.
        match (op, self.integer(left), self.integer(right)) {
            (Mul | And | Shl | Shr | Ushr, Some(0), _) | (Or | Shr, Some(-1), _) => {
                self.constant(left)
            }
            (Mul | And, _, Some(0)) | (Or, _, Some(-1)) => self.constant(right),
            (Rem, _, Some(1 | -1)) => Some(Constant::zero(kind)),
            (Sub | Xor, ..) if left == right && kind.is_integer() => Some(Constant::zero(kind)),
            _ => None,
        }
    }

    /// How a test comes out, if that is certain.
    pub(super) fn decide(
        &self,
        function: &Function<'_>,
        condition: Condition,
        [left, right]: [Value; 2],
    ) -> Option<bool> {
        self.outcome(function, left, right).map(|outcome| condition.holds(outcome))
    }

    fn outcome(
        &self,
        function: &Function<'_>,
        left: Value,
        right: Value,
    ) -> Option<Option<Ordering>> {
        if left == right && !function.kind(left).is_floating() {
            return Some(Some(Ordering::Equal));
        }
        Some(arithmetic::compare(self.constant(left)?, self.constant(right)?))
    }
}
