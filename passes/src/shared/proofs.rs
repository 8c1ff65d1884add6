//! What operations and branches prove about references.

use std::cmp::Ordering;

use oatmill_ir::analysis::Definitions;
use oatmill_ir::{
    Class, Condition, Constant, Function, Intrinsic, Nullness, Op, Terminator, Value,
};
use oatmill_model::{CallKind, ClassBinding, ClassName, MethodBinding, MethodRef, Resolver};

/// Whether its result is always an object.
pub(crate) fn yields_object(op: Op<'_>) -> bool {
    matches!(op, Op::Catch | Op::Intrinsic(Intrinsic::GetClass | Intrinsic::CurrentThread))
        || exact_class(op).is_some()
}

const fn box_class(name: &'static str) -> Class<'static> {
    let binding =
        ClassBinding { depth: Some(2), is_exact: true, instance_size: None, record: None };
    Class { name: ClassName::plain(name), binding: Some(binding) }
}

/// In the order of the kinds that they hold.
static BOXES: [Class<'_>; 4] = [
    box_class("java/lang/Integer"),
    box_class("java/lang/Long"),
    box_class("java/lang/Float"),
    box_class("java/lang/Double"),
];

/// The class of the box that a method of this name and type would make.
fn box_for(method: MethodRef<'_>) -> Option<&'static Class<'static>> {
    BOXES.get(method.ty.params().next().filter(|_| method.name == "valueOf")?.kind() as usize)
}

/// Whether it is `valueOf` of a box, which is named by the class that declares it.
pub(crate) fn makes_boxes(method: MethodRef<'_>) -> bool {
    box_for(method).is_some_and(|class| class.name == method.class)
}

/// The class of the box that a call of `valueOf` puts a number in. It may be a cached one.
pub(crate) fn boxed_by(op: Op<'_>) -> Option<&'static Class<'static>> {
    let Op::Call(method, _) = op else { return None };
    let class = (method.kind == CallKind::Static).then(|| box_for(method.reference))??;
    (method.binding == Some(MethodBinding::Direct(class.name))).then_some(class)
}

/// The very class of its result, if it makes or loads one of a known class.
pub(crate) fn exact_class(op: Op<'_>) -> Option<&Class<'_>> {
    const STRING: Class<'_> = Class { name: ClassName::STRING, binding: None };
    const CLASS: Class<'_> = Class { name: ClassName::plain("java/lang/Class"), binding: None };
    match op {
        Op::New(class) | Op::NewArray(class) | Op::NewMultiArray(class) => Some(class),
        Op::Known(object) => Some(&object.class),
        Op::String(_) => Some(&STRING),
        Op::Mirror(_) => Some(&CLASS),
        _ => boxed_by(op),
    }
}

/// Whether an instance of `known` passes a cast to `class`. An unbound class may fail to link,
/// unless it is the very one.
pub(crate) fn passes_cast(
    resolver: &dyn Resolver,
    known: ClassName<'_>,
    class: &Class<'_>,
) -> bool {
    known == class.name || class.binding.is_some() && resolver.is_subtype(known, class.name)
}

/// Whether an array of exactly this class can hold an instance of one of `known`, or else anything.
pub(crate) fn can_hold<'a>(
    resolver: &dyn Resolver,
    array: &Class<'_>,
    known: impl IntoIterator<Item = ClassName<'a>>,
) -> bool {
    array.name.component().and_then(|component| component.class()).is_some_and(|component| {
        component == ClassName::OBJECT
            || known.into_iter().any(|known| resolver.is_subtype(known, component))
    })
}

/// Whether it is the test before an inlined call. Only its success is worth keeping: one that has
/// failed may pass once the real call has been made.
pub(crate) fn is_guess(op: Op<'_>) -> bool {
    matches!(op, Op::IsExactly(_) | Op::Selects(_))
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
    /// Whether a subclass would fail it.
    pub(crate) is_exact: bool,
}

impl<'a> ObjectTest<'a> {
    /// Recognises a comparison with null, or of a type test with a constant.
    pub(crate) fn of(
        function: &Function<'a>,
        definitions: &Definitions<'a>,
        terminator: &Terminator<'a>,
    ) -> Option<Self> {
        let (condition, tested, constant) = against_constant(function, definitions, terminator)?;
        if constant == Constant::Null {
            let side = !condition.holds(Some(Ordering::Equal));
            return Some(Self { reference: tested, side, class: None, is_exact: false });
        }
        let test = definitions.of(function, tested)?;
        let (Op::InstanceOf(class, _) | Op::IsExactly(class), Constant::Int(number)) =
            (test.op, constant)
        else {
            return None;
        };
        let side = !condition.holds(Some(0.cmp(&number)));
        let is_exact = matches!(test.op, Op::IsExactly(_));
        Some(Self { reference: test.args[0], side, class: Some(class), is_exact })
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
