//! Java's arithmetic on constants (JVMS 2.8 and 2.11).

use std::cmp::Ordering;

use oatmill_ir::Constant::{self, Double, Float, Int, Long, Null};
use oatmill_ir::analysis::Definitions;
use oatmill_ir::{Bias, BinaryOp, Condition, Edge, Function, Op, Terminator, Value};
use oatmill_model::{Kind, Storage};

/// The result of a unary operation, of kind `result`.
pub(crate) fn unary(op: Op<'_>, operand: Constant, result: Kind) -> Option<Constant> {
    // Rust's `as` rounds to nearest, saturates and sends NaN to zero, just as Java's casts do.
    macro_rules! convert {
        ($number:expr) => {
            match result {
                Kind::Int => Some(Int($number as i32)),
                Kind::Long => Some(Long($number as i64)),
                Kind::Float => float($number as f32),
                Kind::Double => double($number as f64),
                Kind::Ref => None,
            }
        };
    }
    match (op, operand) {
        (Op::Negate, Int(number)) => Some(Int(number.wrapping_neg())),
        (Op::Negate, Long(number)) => Some(Long(number.wrapping_neg())),
        (Op::Negate, Float(bits)) => float(-f32::from_bits(bits)),
        (Op::Negate, Double(bits)) => double(-f64::from_bits(bits)),
        (Op::Convert, Int(number)) => convert!(number),
        (Op::Convert, Long(number)) => convert!(number),
        (Op::Convert, Float(bits)) => convert!(f32::from_bits(bits)),
        (Op::Convert, Double(bits)) => convert!(f64::from_bits(bits)),
        (Op::Narrow(Storage::Boolean), Int(number)) => Some(Int(number & 1)),
        (Op::Narrow(Storage::Byte), Int(number)) => Some(Int((number as i8).into())),
        (Op::Narrow(Storage::Char), Int(number)) => Some(Int((number as u16).into())),
        (Op::Narrow(Storage::Short), Int(number)) => Some(Int((number as i16).into())),
        _ => None,
    }
}

/// The result of a binary operation, unless it divides an integer by zero.
pub(crate) fn binary(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    macro_rules! integers {
        ($left:expr, $right:expr, $unsigned:ty) => {
            match op {
                BinaryOp::Div | BinaryOp::Rem if $right == 0 => return None,
                BinaryOp::Add => $left.wrapping_add($right),
                BinaryOp::Sub => $left.wrapping_sub($right),
                BinaryOp::Mul => $left.wrapping_mul($right),
                BinaryOp::Div => $left.wrapping_div($right),
                BinaryOp::Rem => $left.wrapping_rem($right),
                BinaryOp::And => $left & $right,
                BinaryOp::Or => $left | $right,
                BinaryOp::Xor => $left ^ $right,
                BinaryOp::Shl => $left.wrapping_shl($right as u32),
                BinaryOp::Shr => $left.wrapping_shr($right as u32),
                BinaryOp::Ushr => ($left as $unsigned).wrapping_shr($right as u32).cast_signed(),
            }
        };
    }
    macro_rules! floats {
        ($left:expr, $right:expr) => {
            match op {
                BinaryOp::Add => $left + $right,
                BinaryOp::Sub => $left - $right,
                BinaryOp::Mul => $left * $right,
                BinaryOp::Div => $left / $right,
                BinaryOp::Rem => $left % $right,
                _ => return None,
            }
        };
    }
    match (left, right) {
        (Int(left), Int(right)) => Some(Int(integers!(left, right, u32))),
        (Long(left), right) => {
            let right = integer(right)?;
            Some(Long(integers!(left, right, u64)))
        }
        (Float(left), Float(right)) => float(floats!(f32::from_bits(left), f32::from_bits(right))),
        (Double(left), Double(right)) => {
            double(floats!(f64::from_bits(left), f64::from_bits(right)))
        }
        _ => None,
    }
}

/// Which NaN an operation yields depends on the processor, and the output must not depend on the
/// host's. So that is left to the target.
fn float(number: f32) -> Option<Constant> {
    (!number.is_nan()).then_some(Float(number.to_bits()))
}

/// See [`float`].
fn double(number: f64) -> Option<Constant> {
    (!number.is_nan()).then_some(Double(number.to_bits()))
}

/// The value of an int or a long.
pub(crate) fn integer(constant: Constant) -> Option<i64> {
    match constant {
        Int(number) => Some(number.into()),
        Long(number) => Some(number),
        _ => None,
    }
}

/// How two constants of one kind compare, where `None` is unordered.
pub(crate) fn compare(left: Constant, right: Constant) -> Option<Ordering> {
    match (left, right) {
        (Float(left), Float(right)) => f32::from_bits(left).partial_cmp(&f32::from_bits(right)),
        (Double(left), Double(right)) => f64::from_bits(left).partial_cmp(&f64::from_bits(right)),
        (Null, Null) => Some(Ordering::Equal),
        _ => Some(integer(left).cmp(&integer(right))),
    }
}

/// What `Compare` answers for an outcome.
pub(crate) fn three_way(bias: Bias, outcome: Option<Ordering>) -> i32 {
    let if_unordered = if bias == Bias::Less { Ordering::Less } else { Ordering::Greater };
    outcome.unwrap_or(if_unordered) as i32
}

/// The test of a `Compare`'s operands that stands for testing its result against a number.
///
/// It is the set of outcomes for which the old test held. Unordered is an outcome like any other, so
/// the bias for NaN carries over.
pub(crate) fn fused(test: Condition, bias: Bias, number: i32, kind: Kind) -> Option<Condition> {
    let fused = Condition::from_outcomes(|outcome| {
        (outcome.is_some() || kind.is_floating())
            && test.holds(Some(three_way(bias, outcome).cmp(&number)))
    });
    fused.suits(kind).then_some(fused)
}

/// The edge that a jump takes, if it is unconditional or what it tests is `constant`.
pub(crate) fn taken_edge<'a>(
    terminator: &Terminator<'a>,
    constant: impl Fn(Value) -> Option<Constant>,
) -> Option<Edge<'a>> {
    match *terminator {
        Terminator::Goto(edge) => Some(edge),
        Terminator::Branch { condition, args: [left, right], .. } => {
            super::side(terminator, condition.holds(compare(constant(left)?, constant(right)?)))
        }
        Terminator::Switch { value, cases, default } => {
            let key = integer(constant(value)?)?;
            let found = cases.binary_search_by_key(&key, |case| case.key.into());
            Some(found.map_or(default, |index| cases[index].edge))
        }
        _ => None,
    }
}

/// An int as another plus a constant, if its definition makes it so. The sum may wrap.
pub(crate) fn as_sum<'a>(
    function: &Function<'a>,
    definitions: &Definitions<'a>,
    value: Value,
) -> Option<(Value, i64)> {
    let definition = definitions.of(function, value)?;
    let (Op::Binary(op), &[left, right]) = (definition.op, definition.args) else { return None };
    match (op, definitions.constant(function, left), definitions.constant(function, right)) {
        (BinaryOp::Add, _, Some(Int(number))) => Some((left, number.into())),
        (BinaryOp::Add, Some(Int(number)), _) => Some((right, number.into())),
        (BinaryOp::Sub, _, Some(Int(number))) => Some((left, -i64::from(number))),
        _ => None,
    }
}
