//! Binds dispatched calls whose receiver's type leaves one callee.

mod origins;

use oatmill_ir::{Arena, Function, Instruction, Method, Op, Program, Type};
use oatmill_model::MethodBinding;
use oatmill_timings::Counter;
pub(crate) use origins::Origins;

use crate::remark;
use crate::remarks::{done, missed, the};
use crate::shared;

static CALLS_BOUND: Counter = done("calls_bound");
static CALLS_VIRTUAL: Counter = missed("calls_virtual");

/// Makes a call direct if its receiver is an allocation or a constant, or is declared to be of a
/// class in which the callee is final.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let mut origins = None;
    for inst in shared::instructions(function) {
        let Instruction { op: op @ Op::Call(call, readiness), args, position, .. } = function[inst]
        else {
            continue;
        };
        if !is_dispatched(call) {
            continue;
        }
        let origins = origins.get_or_insert_with(|| Origins::new(function));
        let receiver = origins.type_of(function, args[0]);
        match (receiver, receiver.and_then(|it| bind(function.arena, program, it, call))) {
            (Some(Type::Exact(class) | Type::Declared(class)), Some(direct)) => {
                function[inst].op = Op::Call(direct, readiness);
                let (call, class) = (the(op), class.dotted());
                remark!(CALLS_BOUND, position, "{call} is direct, since its receiver is a {class}");
            }
            _ => {
                let reason = "its receiver may be of a class that overrides the method";
                remark!(CALLS_VIRTUAL, position, "{} stays virtual: {reason}", the(op));
            }
        }
    }
}

/// Whether the call is known to link, and leaves the choice of its callee to the receiver.
pub(crate) fn is_dispatched(call: &Method<'_>) -> bool {
    matches!(call.binding, Some(MethodBinding::Vtable(_) | MethodBinding::Interface))
}

/// The direct call that does the same for every receiver of this type, if there is one.
pub(crate) fn bind<'a>(
    arena: &'a Arena,
    program: &'a dyn Program,
    receiver: Type<'a>,
    call: &Method<'a>,
) -> Option<&'a Method<'a>> {
    // `Resolve` has drawn all that follows from the class that the call itself names.
    if receiver == Type::Declared(call.reference.class) {
        return None;
    }
    let binding = Some(MethodBinding::Direct(program.select(receiver, call)?));
    Some(arena.alloc(Method { binding, ..*call }))
}
