//! Binds dispatched calls whose receiver's type leaves one callee.

mod origins;

use oatmill_ir::{Arena, Function, Method, Op, Program, Type};
use oatmill_model::MethodBinding;
pub(crate) use origins::Origins;

use crate::shared;

/// Makes a call direct if its receiver is an allocation or a constant, or is declared to be of a
/// class in which the callee is final.
pub fn devirtualize<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let mut origins = None;
    for inst in shared::instructions(function) {
        if let Op::Call(call, readiness) = function[inst].op
            && is_dispatched(call)
            && let Some(receiver) = origins
                .get_or_insert_with(|| Origins::new(function))
                .type_of(function, function[inst].args[0])
            && let Some(direct) = bind(function.arena, program, receiver, call)
        {
            function[inst].op = Op::Call(direct, readiness);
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
