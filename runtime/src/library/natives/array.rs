//! `java.lang.reflect.Array`.

use Storage::{Boolean, Byte, Char, Double, Float, Int, Long, Short};

use super::{Native, natives};
use crate::classes::{MAX_DIMENSIONS, instances};
use crate::library::prelude::*;
use crate::library::reflect;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/reflect/Array" {
        "getLength" => length,
        "get" => get,
        "getBoolean" => getter(Boolean),
        "getByte" => getter(Byte),
        "getChar" => getter(Char),
        "getShort" => getter(Short),
        "getInt" => getter(Int),
        "getLong" => getter(Long),
        "getFloat" => getter(Float),
        "getDouble" => getter(Double),
        "set" => set,
        "setBoolean" => setter::<bool>(Boolean),
        "setByte" => setter::<i8>(Byte),
        "setChar" => setter::<u16>(Char),
        "setShort" => setter::<i16>(Short),
        "setInt" => setter::<i32>(Int),
        "setLong" => setter::<i64>(Long),
        "setFloat" => setter::<f32>(Float),
        "setDouble" => setter::<f64>(Double),
        "newArray" => new_array,
        "multiNewArray" => new_multi_array,
    }
};

fn length(thread: &Thread, array: Object) -> Result<i32> {
    storage_of(thread, array).map(|_| array.length() as i32)
}

fn get<'t>(thread: &'t Thread, array: Object, index: i32) -> Result<Option<Object<'t>>> {
    let storage = storage_of(thread, array)?;
    reflect::boxed(thread, storage, array.get(thread, checked(thread, array, index)?))
}

fn getter<'t>(ty: Storage) -> impl FnOnce(&'t Thread, Object<'t>, i32) -> Result<Value<'t>> {
    move |thread, array, index| {
        let storage = primitive_storage_of(thread, array)?;
        reflect::widened(thread, array.get(thread, checked(thread, array, index)?), storage, ty)
    }
}

fn set(thread: &Thread, array: Object, index: i32, value: Option<Object>) -> Result<()> {
    let storage = storage_of(thread, array)?;
    if storage != Storage::Ref && value.is_none() {
        return Err(Exception::ILLEGAL_ARGUMENT.throw_bare(thread));
    }
    let index = checked(thread, array, index)?;
    let fits = |(value, component): (Object, _)| value.class().is_subtype_of(component);
    let value = match storage {
        Storage::Ref if value.zip(array.class().component()).is_none_or(fits) => value.into(),
        Storage::Ref => {
            return Err(Exception::ILLEGAL_ARGUMENT.throw(thread, "array element type mismatch"));
        }
        _ => reflect::unboxed(thread, value, storage)?,
    };
    array.set(index, value);
    Ok(())
}

fn setter<'t, T: Into<Value<'t>>>(
    ty: Storage,
) -> impl FnOnce(&'t Thread, Object<'t>, i32, T) -> Result<()> {
    move |thread, array, index, value| {
        let storage = primitive_storage_of(thread, array)?;
        let index = checked(thread, array, index)?;
        let value = reflect::widened(thread, value.into(), ty, storage)?;
        array.set(index, value);
        Ok(())
    }
}

fn new_array(thread: &Thread, component: Class, length: i32) -> Result<Object<'_>> {
    instances::new_array(thread, array_class(thread, component, &[length])?, length)
}

fn new_multi_array<'t>(
    thread: &'t Thread,
    component: Class,
    lengths: Object,
) -> Result<Object<'t>> {
    if !(1..=MAX_DIMENSIONS).contains(&(lengths.length() as usize)) {
        return Err(Exception::ILLEGAL_ARGUMENT.throw_bare(thread));
    }
    let lengths = lengths.to_vec();
    instances::new_multi_array(thread, array_class(thread, component, &lengths)?, &lengths)
}

/// The class of arrays of `component` with a dimension for each length.
fn array_class(thread: &Thread, component: Class, lengths: &[i32]) -> Result<Class> {
    if let Some(negative) = lengths.iter().find(|length| length.is_negative()) {
        return Err(Exception::NEGATIVE_ARRAY_SIZE.throw(thread, negative));
    }
    let dimensions = std::iter::successors(component.component(), |class| class.component());
    if component.storage().is_none() || dimensions.count() + lengths.len() > MAX_DIMENSIONS {
        return Err(Exception::ILLEGAL_ARGUMENT.throw_bare(thread));
    }
    lengths.iter().try_fold(component, |class, _| class.array(thread))
}

fn storage_of(thread: &Thread, array: Object) -> Result<Storage> {
    let storage = array.class().element();
    storage.ok_or_else(|| Exception::ILLEGAL_ARGUMENT.throw(thread, "Argument is not an array"))
}

fn primitive_storage_of(thread: &Thread, array: Object) -> Result<Storage> {
    let message = "Argument is not an array of primitive type";
    match storage_of(thread, array)? {
        Storage::Ref => Err(Exception::ILLEGAL_ARGUMENT.throw(thread, message)),
        storage => Ok(storage),
    }
}

fn checked(thread: &Thread, array: Object, index: i32) -> Result<u32> {
    let index = u32::try_from(index).ok().filter(|&index| index < array.length());
    index.ok_or_else(|| Exception::ARRAY_INDEX.throw_bare(thread))
}
