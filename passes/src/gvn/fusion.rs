//! Branches on the operands of a three-way comparison, in place of its result.

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{Condition, Constant, Function, Op, Terminator, Value};

use crate::shared::{arithmetic, proofs};

/// The test of a branch that compares the result of a `Compare` with a constant.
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
    Some((arithmetic::fused(condition, bias, number, function.kind(left))?, [left, right]))
}
