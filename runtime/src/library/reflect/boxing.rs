//! Boxing, unboxing and widening (JLS 5.1).

use crate::classes::instances;
use crate::library::jdk::reflect::WRAPPERS;
use crate::library::prelude::*;
use crate::memory::heap;

/// A value of this type as an object: a new wrapper, or the reference itself.
pub(crate) fn boxed<'t>(
    thread: &'t Thread,
    storage: Storage,
    value: Value<'t>,
) -> Result<Option<Object<'t>>> {
    let Some(wrapper) = WRAPPERS.get(storage as usize) else { return Ok(value.object()) };
    let object = instances::new_object(thread, wrapper.class.initialize(thread)?)?;
    wrapper.value.set(object, value);
    heap::freeze();
    Ok(Some(object))
}

/// What a wrapper holds, widened to the primitive type `to`.
pub(crate) fn unboxed<'t>(
    thread: &'t Thread,
    object: Option<Object>,
    to: Storage,
) -> Result<Value<'t>> {
    let object = object.ok_or_else(|| Exception::ILLEGAL_ARGUMENT.throw_bare(thread))?;
    let class = Some(object.class());
    match WRAPPERS.iter().find(|wrapper| wrapper.class.loaded() == class) {
        Some(wrapper) => widened(thread, wrapper.value.get(thread, object), wrapper.storage, to),
        None => Err(throw_mismatch(thread)),
    }
}

/// Converts between primitive types, if one is the other or widens to it.
pub(crate) fn widened<'t>(
    thread: &'t Thread,
    value: Value<'t>,
    from: Storage,
    to: Storage,
) -> Result<Value<'t>> {
    use Storage::{Boolean, Byte, Char, Double, Float, Int, Long, Short};
    Ok(match (value, from, to) {
        _ if from == to => value,
        (_, Boolean, _) => return Err(throw_mismatch(thread)),
        (_, Byte, Short) | (_, Byte | Char | Short, Int) => value,
        (Value::Int(int), _, Long) => Value::Long(int.into()),
        (Value::Int(int), _, Float) => Value::Float(int as f32),
        (Value::Int(int), _, Double) => Value::Double(int.into()),
        (Value::Long(long), _, Float) => Value::Float(long as f32),
        (Value::Long(long), _, Double) => Value::Double(long as f64),
        (Value::Float(float), _, Double) => Value::Double(float.into()),
        _ => return Err(throw_mismatch(thread)),
    })
}

pub(super) fn throw_mismatch(thread: &Thread) -> Thrown {
    Exception::ILLEGAL_ARGUMENT.throw(thread, "argument type mismatch")
}
