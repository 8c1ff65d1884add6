//! What operations and branches prove about references.

use std::cmp::Ordering;

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{Class, Condition, Constant, Function, Nullness, Op, Terminator, Value};

/// Whether its result is always an object.
pub(crate) fn yields_object(op: Op<'_>) -> bool {
    use Op::{Catch, Mirror, New, NewArray, NewMultiArray, String};
    matches!(op, New(_) | NewArray(_) | NewMultiArray(_) | String(_) | Mirror(_) | Catch)
}

/// For an operation that asks whether its argument is null, what is left to do if it is not.
pub(crate) fn given_object<'a>(op: Op<'a>) -> Option<Op<'a>> {
    match op {
        Op::NullCheck | Op::MethodCheck(_) => Some(Op::Nop),
        Op::CastCheck(class, _) => Some(Op::CastCheck(class, Nullness::NonNull)),
        Op::InstanceOf(class, _) => Some(Op::InstanceOf(class, Nullness::NonNull)),
        _ => None,
    }
}

/// A branch, on one side of which a reference is known to be an object.
#[derive(Clone, Copy)]
pub(crate) struct ObjectTest<'a> {
    pub(crate) reference: Value,
    /// What the branch's test comes to on that side.
    pub(crate) side: bool,
    /// What it is an instance of there. Without this it is a null test, so the converse holds too.
    pub(crate) class: Option<&'a Class<'a>>,
}

impl<'a> ObjectTest<'a> {
    /// Recognises a comparison with null, or of an `InstanceOf` with a constant.
    pub(crate) fn of(
        function: &Function<'a>,
        definitions: &Definitions<'a>,
        terminator: &Terminator<'a>,
    ) -> Option<Self> {
        let (condition, tested, constant) = against_constant(function, definitions, terminator)?;
        if constant == Constant::Null {
            let side = !condition.holds(Some(Ordering::Equal));
            return Some(Self { reference: tested, side, class: None });
        }
        let test = definitions.of(function, tested)?;
        let (Op::InstanceOf(class, _), Constant::Int(number)) = (test.op, constant) else {
            return None;
        };
        let side = !condition.holds(Some(0.cmp(&number)));
        Some(Self { reference: test.args[0], side, class: Some(class) })
    }
}

/// A branch's test as `value condition constant`, whichever way round it is written.
pub(crate) fn against_constant<'a>(
    function: &Function<'a>,
    definitions: &Definitions<'a>,
    terminator: &Terminator<'a>,
) -> Option<(Condition, Value, Constant)> {
    let Terminator::Branch { condition, args: [left, right], .. } = *terminator else {
        return None;
    };
    match definitions.constant(function, right) {
        Some(constant) => Some((condition, left, constant)),
        None => Some((condition.mirrored(), right, definitions.constant(function, left)?)),
    }
}
