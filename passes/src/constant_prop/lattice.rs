//! What can be known of a value, and what each operation makes of that.

use std::cmp::Ordering;
use std::ops::Index;

use oatmill_ir::{
    BinaryOp, Class, Condition, Constant, Function, Instruction, Intrinsic, KnownObject, Literal,
    Op, Program, Table, Type, Value,
};
use oatmill_model::Kind;

use crate::shared::{self, arithmetic, proofs};

/// A point of the lattice. A value's estimate only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Estimate<'a> {
    /// No path to its definition has been found.
    Unreached,
    Constant(Constant),
    Known(&'a KnownObject<'a>),
    /// 0 or 1.
    Flag,
    /// An object of exactly this class, and if it is an array, perhaps its length.
    Object(&'a Class<'a>, Option<i32>),
    Varying,
}

impl<'a> From<Literal<'a>> for Estimate<'a> {
    fn from(literal: Literal<'a>) -> Self {
        match literal {
            Literal::Constant(constant) => Self::Constant(constant),
            Literal::Object(object) => Self::Known(object),
        }
    }
}

impl<'a> Estimate<'a> {
    pub(super) fn literal(self) -> Option<Literal<'a>> {
        match self {
            Self::Constant(constant) => Some(Literal::Constant(constant)),
            Self::Known(object) => Some(Literal::Object(object)),
            _ => None,
        }
    }

    fn class(self) -> Option<&'a Class<'a>> {
        match self {
            Self::Object(class, _) => Some(class),
            Self::Known(object) => Some(&object.class),
            _ => None,
        }
    }

    /// The estimate of a value that may be either.
    pub(super) fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, only) | (only, Self::Unreached) => only,
            _ if self == other => self,
            _ if let Some(class) = self.class().filter(|&it| Some(it) == other.class()) => {
                Self::Object(class, None)
            }
            _ if self.is_flag() && other.is_flag() => Self::Flag,
            _ => Self::Varying,
        }
    }

    pub(super) fn is_flag(self) -> bool {
        matches!(self, Self::Flag | Self::Constant(Constant::Int(0 | 1)))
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

/// The estimate of each value.
pub(super) struct Estimates<'a> {
    pub(super) table: Table<'a, Value, Estimate<'a>>,
    pub(super) program: &'a dyn Program,
}

impl<'a> Index<Value> for Estimates<'a> {
    type Output = Estimate<'a>;

    fn index(&self, value: Value) -> &Estimate<'a> {
        &self.table[value]
    }
}

impl<'a> Estimates<'a> {
    pub(super) fn constant(&self, value: Value) -> Option<Constant> {
        match self[value] {
            Estimate::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub(super) fn integer(&self, value: Value) -> Option<i64> {
        self.constant(value).and_then(arithmetic::integer)
    }

    fn is_null(&self, value: Value) -> bool {
        matches!(self[value], Estimate::Constant(Constant::Null))
    }

    fn class(&self, value: Value) -> Option<&'a Class<'a>> {
        self[value].class()
    }

    /// How a test of an object's class comes out, if that class is known and decides it.
    fn type_test(&self, op: Op<'_>, object: Value) -> Option<bool> {
        let own = self.class(object)?;
        match op {
            Op::IsExactly(class) => Some(own.name == class.name),
            Op::Selects(guess) => {
                Some(self.program.select(Type::Exact(own.name), &guess.call)? == guess.holder)
            }
            Op::CastCheck(class, _) | Op::InstanceOf(class, _) => {
                if proofs::passes_cast(self.program, own.name, class) {
                    return Some(true);
                }
                if own.record().and(class.record()).is_some() {
                    return Some(false);
                }
                // The resolver may just not know, but an ancestor is always nearer the root.
                let depths = own.binding?.depth.zip(class.binding?.depth);
                depths.is_some_and(|(own, other)| own <= other).then_some(false)
            }
            _ => None,
        }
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
            (Op::NullCheck | Op::MethodCheck(_), &[object]) if self.class(object).is_some() => {
                Verdict::Passes
            }
            (op @ (Op::CastCheck(..) | Op::InstanceOf(..)), &[object]) => {
                match (op, self.type_test(op, object)) {
                    (Op::InstanceOf(..), Some(_)) | (_, Some(true)) => Verdict::Passes,
                    _ => Verdict::Open,
                }
            }
            (Op::StoreCheck, &[array, element])
                if let Some(array) = self.class(array)
                    && let known = self.class(element).map(|class| class.name)
                    && proofs::can_hold(self.program, array, known) =>
            {
                Verdict::Passes
            }
            (Op::InitCheck(class), _)
                if self.program.is_running() && self.program.is_initialized(class.name) =>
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

    /// The estimate of an instruction's result, which is of this kind.
    pub(super) fn of_result(
        &self,
        function: &Function<'_>,
        instruction: &Instruction<'a>,
        kind: Kind,
    ) -> Estimate<'a> {
        if let Some(literal) = self.evaluate(function, instruction) {
            return literal.into();
        }
        let constant = match (instruction.op, instruction.args) {
            (Op::Narrow(_), &[operand]) if self[operand].is_flag() => return self[operand],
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
            (op @ (Op::InstanceOf(..) | Op::IsExactly(_) | Op::Selects(_)), &[object]) => {
                self.type_test(op, object).map(|holds| Constant::Int(holds.into()))
            }
            (Op::NewArray(class), &[length]) => {
                return Estimate::Object(class, self.integer(length).map(|length| length as i32));
            }
            (Op::ArrayLength, &[array]) => match self[array] {
                Estimate::Object(_, length) => length.map(Constant::Int),
                _ => None,
            },
            (op, _) if let Some(class) = proofs::exact_class(op) => {
                return Estimate::Object(class, None);
            }
            _ => None,
        };
        constant.map_or(Estimate::Varying, Estimate::Constant)
    }

    /// What the running program knows of an instruction's result.
    fn evaluate(&self, function: &Function<'_>, inst: &Instruction<'a>) -> Option<Literal<'a>> {
        match (inst.op, inst.args) {
            (Op::Intrinsic(Intrinsic::GetClass), &[object]) => {
                let op = Op::Mirror(self.class(object)?);
                self.program.evaluate(function, &Instruction { op, args: &[], ..*inst }, &[])
            }
            _ => shared::evaluate(function, self.program, inst, |arg| self[arg].literal()),
        }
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
        match (self[left], self[right]) {
            (Estimate::Constant(left), Estimate::Constant(right)) => {
                Some(arithmetic::compare(left, right))
            }
            // References are only tested for equality, so any other outcome will do.
            (Estimate::Object(..) | Estimate::Known(_), Estimate::Constant(_))
            | (Estimate::Constant(_), Estimate::Object(..) | Estimate::Known(_)) => {
                Some(Some(Ordering::Less))
            }
            (Estimate::Known(left), Estimate::Known(right)) => {
                Some(Some(left.root.cmp(&right.root)))
            }
            _ => None,
        }
    }
}
