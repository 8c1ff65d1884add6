//! Core reflection: the objects that stand for members, and calls through them.
//!
//! All metadata is read as class-file attributes, and only when it is asked for. A DEX class's
//! annotations are translated into such attributes, so nothing here knows of two formats. An
//! object's `slot` is the member's index in its class.

mod boxing;
mod call;
mod members;

pub(crate) use boxing::{boxed, unboxed, widened};
pub(crate) use call::{allocate, call_constructor, call_method};
pub(crate) use members::{
    field_modifiers, field_object, field_of, is_trusted_final, method_modifiers, method_object,
    method_of, record_components,
};
use oatmill_classpath::classfile::Attributes;

use crate::classes::jdk::lang::CLASS;
use crate::classes::{instances, strings};
use crate::library::jdk::reflect::CLASS_NAME;
use crate::library::prelude::*;

pub(crate) const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
pub(crate) const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

/// An array of `component` with an element for each item.
pub(crate) fn array_of<T, Element: Into<Option<Object>>>(
    thread: &Thread,
    component: Class,
    items: impl IntoIterator<Item = T>,
    mut element: impl FnMut(T) -> Result<Element>,
) -> Result<Object> {
    let items: Vec<T> = items.into_iter().collect();
    let array = instances::new_array(thread, component.array(thread)?, items.len() as i32)?;
    for (index, item) in (0..).zip(items) {
        thread.scope(|| element(item).map(|element| array.set_element(index, element.into())))?;
    }
    Ok(array)
}

/// A `Class[]`.
pub(crate) fn mirrors(thread: &Thread, classes: impl IntoIterator<Item = Class>) -> Result<Object> {
    array_of(thread, CLASS.load(thread)?, classes, |class| class.mirror(thread))
}

/// A `byte[]` of an attribute's body, if it is there.
pub(crate) fn attribute_bytes(
    thread: &Thread,
    attributes: Attributes<'_>,
    name: &str,
) -> Result<Option<Object>> {
    let bytes = attributes.get(name);
    bytes.map(|bytes| instances::new_primitive_array(thread, Storage::Byte, bytes)).transpose()
}

pub(crate) fn optional_string(thread: &Thread, text: Option<Mutf8<'_>>) -> Result<Option<Object>> {
    text.map(|text| strings::from_mutf8(thread, text)).transpose()
}

/// What `Class.getName` answers, which is interned and kept in the mirror.
pub(crate) fn class_name(thread: &Thread, class: Class) -> Result<Object> {
    let mirror = class.mirror(thread)?;
    if let Some(name) = CLASS_NAME.get(thread, mirror).object() {
        return Ok(name);
    }
    let name = strings::intern(thread, strings::new(thread, &class.java_name())?);
    CLASS_NAME.set(mirror, name);
    Ok(name)
}
