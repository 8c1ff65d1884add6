//! The one table of the helper that does each operation's work.

use oatmill_ir::{ArenaVec, BinaryOp, Instruction, Intrinsic, Op, Value};
use oatmill_model::{Helper, Kind, Slot};
use oatmill_oat::RelocationTarget;

use super::Scope;

/// A helper's argument, where `V` is a value of the program as a tier holds it.
#[derive(Clone, Copy)]
pub(crate) enum Argument<'a, V = Value> {
    Value(V),
    Int(i32),
    Address(RelocationTarget<'a>),
}

impl<'a, V> From<Slot<'a>> for Argument<'a, V> {
    fn from(slot: Slot<'a>) -> Self {
        Self::Address(RelocationTarget::Slot(slot))
    }
}

impl<'a, V> Argument<'a, V> {
    pub(crate) fn map<W>(self, map: impl FnOnce(V) -> W) -> Argument<'a, W> {
        match self {
            Self::Value(value) => Argument::Value(map(value)),
            Self::Int(number) => Argument::Int(number),
            Self::Address(target) => Argument::Address(target),
        }
    }

    pub(crate) fn try_map<W>(self, map: impl FnOnce(V) -> Option<W>) -> Option<Argument<'a, W>> {
        Some(match self {
            Self::Value(value) => Argument::Value(map(value)?),
            Self::Int(number) => Argument::Int(number),
            Self::Address(target) => Argument::Address(target),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct HelperCall<'a, V = Value> {
    pub(crate) helper: Helper,
    pub(crate) args: &'a [Argument<'a, V>],
}

impl<V> HelperCall<'_, V> {
    /// The same work, for where a fast path has failed. It costs that path less if it changes no
    /// register.
    pub(crate) fn in_slow_path(self) -> Self {
        let helper = if self.helper == Helper::LoadString { Helper::Link } else { self.helper };
        Self { helper, ..self }
    }
}

impl<'a> Scope<'_, 'a> {
    pub(crate) fn throw(self, exception: Value) -> HelperCall<'a> {
        let args = self.function.arena.alloc([Argument::Value(exception)]);
        HelperCall { helper: Helper::Throw, args }
    }

    /// The call that does all of an instruction's work or, for a check, that throws if it fails.
    /// Its arguments are those of the instruction that it needs, and then any others.
    pub(crate) fn helper_call(
        self,
        instruction: &Instruction<'a>,
        target: &crate::Target,
    ) -> Option<HelperCall<'a>> {
        let &Instruction { op, args, result, .. } = instruction;
        let result = result.map(|result| self.function.kind(result));
        let call = |helper, args: &[Value], others: &[Argument<'a>]| {
            let mut all =
                ArenaVec::with_capacity_in(args.len() + others.len(), self.function.arena);
            all.extend(args.iter().copied().map(Argument::Value));
            all.extend_from_slice_copy(others);
            Some(HelperCall { helper, args: all.into_bump_slice() })
        };
        let slot = |class| self.class_slot(class).into();
        match op {
            Op::NullCheck => call(Helper::ThrowNullPointer, &[], &[]),
            Op::BoundsCheck => call(Helper::ThrowBounds, args, &[]),
            Op::ZeroCheck => call(Helper::ThrowDivideByZero, &[], &[]),
            Op::CastCheck(class, _) => call(Helper::CheckCast, args, &[slot(class)]),
            Op::StoreCheck => call(Helper::CheckStore, args, &[]),
            Op::InitCheck(class) => call(Helper::Initialize, &[], &[slot(class)]),
            Op::FieldCheck(field) if field.binding.is_none() || field.access.is_static() => {
                call(Helper::Initialize, &[], &[self.field_slot(field).into()])
            }
            Op::MethodCheck(method) => call(Helper::Link, &[], &[self.method_slot(method).into()]),
            Op::SuspendCheck if self.function.is_counted => {
                call(Helper::HotLoop, &[], &[self.counter_slot().into()])
            }
            Op::SuspendCheck => call(Helper::Suspend, &[], &[]),

            Op::String(text) => call(Helper::LoadString, &[], &[Slot::String(text).into()]),
            Op::Mirror(class) => call(Helper::LoadMirror, &[], &[slot(class)]),
            Op::InstanceOf(class, _) => call(Helper::InstanceOf, args, &[slot(class)]),
            Op::Catches(class) => call(Helper::Catches, args, &[slot(class)]),

            Op::New(class) => {
                let size = class.binding.and_then(|binding| binding.instance_size);
                let size = Argument::Int(size.map_or(-1, u32::cast_signed));
                call(Helper::NewObject, &[], &[slot(class), size])
            }
            Op::NewArray(class) => {
                let element = class.name.component().expect("the class is an array's").storage();
                let shift = Argument::Int(element.size().trailing_zeros().cast_signed());
                call(Helper::NewArray, &[], &[slot(class), Argument::Value(args[0]), shift])
            }
            Op::NewMultiArray(class) => {
                call(Helper::NewMultiArray, &[], &[slot(class), Argument::Value(args[0])])
            }
            Op::MonitorEnter => call(Helper::MonitorEnter, args, &[]),
            Op::MonitorExit => call(Helper::MonitorExit, args, &[]),

            Op::Binary(BinaryOp::Rem) => match result? {
                Kind::Float => call(Helper::FloatRemainder, args, &[]),
                Kind::Double => call(Helper::DoubleRemainder, args, &[]),
                _ => None,
            },
            Op::Leaf(helper) => call(helper, args, &[]),
            Op::Intrinsic(Intrinsic::GetClass) => call(Helper::GetClass, args, &[]),
            Op::Intrinsic(Intrinsic::VariableKey) => {
                call(Helper::VariableKey, args, &[self.variable_slot().into()])
            }
            Op::Intrinsic(intrinsic) => call(target.substitute(intrinsic, result?)?, args, &[]),
            _ => None,
        }
    }
}
