//! Branches on the operands of a three-way comparison, in place of its result.

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{Condition, Constant, Function, Op, Terminator, Value};

use crate::shared::{arithmetic, proofs};

/// The test of a branch that compares the result of a `Compare` with a constant.
///
/// The new condition is the set of outcomes for which the old test held. Unordered is an outcome
/// like any other, so the bias for NaN carries over.
pub(super) fn fused_test<'a>(
    function: &Function<'a>,
    definitions: &Definitions<'a>,
    terminator: &Terminator<'a>,
) -> Option<(Condition, [Value; 2])> {
    let (condition, tested, constant) =
        proofs::against_constant(function, definitions, terminator)?;
    let compare = definitions.of(function, tested)?;
    let (Op::Compare(bias), &[left, right], Constant::Int(number)) =
        (compare.op, compare.args, constant)
    else {
        return None;
    };
    let kind = function.kind(left);
    let fused = Condition::from_outcomes(|outcome| {
        (outcome.is_some() || kind.is_floating())
            && condition.holds(Some(arithmetic::three_way(bias, outcome).cmp(&number)))
    });
    fused.suits(kind).then_some((fused, [left, right]))
}
