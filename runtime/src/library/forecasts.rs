//! The methods of the JDK whose results the JIT can know.

use oatmill_model::MethodRef;

use super::stack_trace::Visibility;
use crate::classes::Forecast;
use crate::classes::jdk::lang::CLASS;
use crate::classes::metadata::known_modifiers;
use crate::execution::jit::{KnownCall, Rule};
use crate::library::prelude::*;

#[rustfmt::skip]
const RULES: [(&str, &str, Rule); 13] = [
    ("java/lang/Class", "getModifiers", |call| Some(Forecast::Number(known_modifiers(class(call, 0)?)? as u64))),
    ("java/lang/Class", "isArray", |call| flag(class(call, 0)?.element().is_some())),
    ("java/lang/Class", "isAssignableFrom", |call| flag(class(call, 1)?.is_subtype_of(class(call, 0)?))),
    ("java/lang/Class", "isHidden", |call| flag(class(call, 0)?.is_hidden())),
    ("java/lang/Class", "isInterface", |call| flag(class(call, 0)?.is_interface())),
    ("java/lang/Class", "isPrimitive", |call| flag(class(call, 0)?.is_primitive())),
    ("java/lang/invoke/CallSite", "getTargetVolatile", |_| Some(Forecast::Target)),
    ("java/lang/invoke/MutableCallSite", "getTarget", |_| Some(Forecast::Target)),
    ("java/lang/invoke/VolatileCallSite", "getTarget", |_| Some(Forecast::Target)),
    ("java/lang/invoke/MethodHandleImpl", "isCompileConstant", |call| call.args[0].and(flag(true))),
    // It only counts, for HotSpot's sake.
    ("java/lang/invoke/MethodHandleImpl", "profileBoolean", |_| Some(Forecast::First)),
    ("java/lang/reflect/Array", "newArray", |call| Some(Forecast::NewArray(class(call, 0)?.existing_array()?))),
    ("jdk/internal/reflect/Reflection", "getCallerClass", |call| {
        let caller = call.frames.iter().skip(1).find(|method| !method.is_forwarder())?;
        Some(Forecast::Object(Some(caller.class().raw_mirror(call.proof)?)))
    }),
];

/// How to foresee a call of a method, which is named by the class that declares it.
pub(crate) fn rule_for(method: MethodRef<'_>) -> Option<Rule> {
    RULES.iter().find(|row| method.name == row.1 && method.class.0 == row.0).map(|row| row.2)
}

fn class(call: KnownCall<'_, '_>, index: usize) -> Option<Class> {
    Class::of_raw_mirror(call.args[index].filter(|it| Some(it.class()) == CLASS.loaded())?)
}

fn flag<'a>(holds: bool) -> Option<Forecast<'a>> {
    Some(Forecast::Number(holds.into()))
}
