//! Decides whether compiled code may do a call on a `VarHandle` by itself.

use oatmill_model::layout::STATIC_OFFSET;
use oatmill_model::{AccessMode, Coordinates, FieldType, VariableUse};

use super::site::InvokeSite;
use crate::library::jdk::invoke::{
    LAZY_IS_INITIALIZED, LAZY_TARGET, LAZY_VARIABLE, VARIABLE_IS_EXACT,
};
use crate::library::prelude::*;

/// How the JDK's classes of handles spell each [`Storage`].
const TYPES: [&str; 9] =
    ["Booleans", "Bytes", "Chars", "Shorts", "Ints", "Longs", "Floats", "Doubles", "References"];
const ARRAYS: [&str; 8] = ["[Z", "[B", "[C", "[S", "[I", "[J", "[F", "[D"];
/// What javac gives as the type of a literal null.
const NULL_TYPE: ClassName<'_> = ClassName::plain("java/lang/Void");

/// The [key](Coordinates) of a handle for the call at `offset` in `host`, or 0 if it has none.
/// There is no answer while a class that the call names is not loaded, or that of a static field is
/// not initialised. This is no safepoint.
pub(crate) fn variable_key(host: Method, offset: u32, handle: RawRef<'_>) -> Option<u32> {
    let InvokeSite::Polymorphic(method) = InvokeSite::at(host, offset) else { return Some(0) };
    let (params, result) = (Vec::from_iter(method.ty.params()), method.ty.result());
    let mode = AccessMode::of_method(method.name.0)?;
    let usage = VariableUse::new(mode, &params, result)?;
    let handle = unwrapped(handle)?;
    if VARIABLE_IS_EXACT.place(handle).word() != 0 || !is_of_sort(handle, mode, usage) {
        return Some(0);
    }

    let load = |ty: FieldType<'_>| host.class().loader().find_loaded(ty.class()?);
    let is_within = |ty: FieldType<'_>, bound: Class| match ty.class() {
        _ if bound.name() == ClassName::OBJECT => Some(true),
        Some(NULL_TYPE) => Some(true),
        _ => Some(load(ty)?.is_subtype_of(bound)),
    };
    let (key, mut fits) = match usage.coordinates {
        Coordinates::Static => {
            ((field(handle, "fieldOffset")?.word().cast_signed() & !STATIC_OFFSET) as u32, true)
        }
        Coordinates::Field(_) => (
            field(handle, "fieldOffset")?.word() as u32,
            is_within(params[0], class_in(handle, "receiverType")?)?,
        ),
        Coordinates::Element => match ARRAYS.get(usage.storage as usize) {
            Some(name) => {
                (Loader::boot().find_loaded(ClassName::plain(name))?.record().bits(), true)
            }
            None => (class_in(handle, "arrayType")?.record().bits(), true),
        },
        Coordinates::Bytes => {
            let is_native = (field(handle, "be")?.word() != 0) == cfg!(target_endian = "big");
            let order =
                if is_native { Coordinates::NATIVE_ORDER } else { Coordinates::SWAPPED_ORDER };
            (order.cast_unsigned(), params[0].text() == "[B")
        }
    };
    if usage.storage == Storage::Ref {
        let held = class_in(handle, "fieldType").or_else(|| class_in(handle, "componentType"))?;
        for &value in &params[params.len() - mode.value_count()..] {
            fits &= is_within(value, held)?;
        }
        if let Some(result) =
            result.filter(|ty| ty.class().is_some_and(|it| it != ClassName::OBJECT))
        {
            fits &= held.is_subtype_of(load(result)?);
        }
    }
    Some(if fits { key } else { 0 })
}

/// The handle that does the work, once nothing else is left to do.
fn unwrapped(handle: RawRef<'_>) -> Option<RawRef<'_>> {
    if LAZY_VARIABLE.loaded() != Some(handle.class()) {
        return Some(handle);
    }
    LAZY_TARGET.place(handle).reference().filter(|_| LAZY_IS_INITIALIZED.place(handle).word() != 0)
}

/// Whether the handle's class is the JDK's for such variables, and has this mode.
fn is_of_sort(handle: RawRef<'_>, mode: AccessMode, usage: VariableUse<'_>) -> bool {
    let (family, sorts): (_, &[_]) = match usage.coordinates {
        Coordinates::Static => ("", &["FieldStaticReadWrite", "FieldStaticReadOnly"]),
        Coordinates::Field(_) => ("", &["FieldInstanceReadWrite", "FieldInstanceReadOnly"]),
        Coordinates::Element => ("", &["Array"]),
        Coordinates::Bytes => ("ByteArrayAs", &["ArrayHandle"]),
    };
    let (name, ty) = (handle.class().name(), TYPES[usage.storage as usize]);
    let mut able = sorts.iter().filter(|sort| mode.value_count() == 0 || !sort.ends_with("Only"));
    able.any(|sort| name.0 == format!("java/lang/invoke/VarHandle{family}{ty}${sort}").as_str())
}

fn field<'a>(handle: RawRef<'a>, name: &str) -> Option<Place<'a>> {
    let mut classes = std::iter::successors(Some(handle.class()), |class| class.superclass());
    Some(classes.find_map(|class| class.declared_field(name))?.place(handle))
}

fn class_in(handle: RawRef<'_>, name: &str) -> Option<Class> {
    Class::of_raw_mirror(field(handle, name)?.reference()?)
}
