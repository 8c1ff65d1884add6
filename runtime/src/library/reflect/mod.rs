//! Core reflection: the objects that stand for members, and calls through them.
//!
//! All metadata is read as class-file attributes, and only when it is asked for. A DEX class's
//! annotations are translated into such attributes, so nothing here knows of two formats. An
//! object's `slot` is the member's index in its class.

mod boxing;
mod call;
mod lenience;
mod members;

pub(crate) use boxing::{boxed, unboxed, widened};
pub(crate) use call::{allocate, call_constructor, call_method};
pub(crate) use lenience::listable;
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
pub(crate) fn array_of<'t, T: Threadless>(
    thread: &'t Thread,
    component: Class,
    items: impl IntoIterator<Item = T>,
    element: impl Fn(&Thread, T) -> Result<Object<'_>> + Threadless,
) -> Result<Object<'t>> {
    sparse_array_of(thread, component, items, |thread, item| element(thread, item).map(Some))
}

/// The same, with elements that may be null.
pub(crate) fn sparse_array_of<'t, T: Threadless>(
    thread: &'t Thread,
    component: Class,
    items: impl IntoIterator<Item = T>,
    element: impl Fn(&Thread, T) -> Result<Option<Object<'_>>> + Threadless,
) -> Result<Object<'t>> {
    let items: Vec<T> = items.into_iter().collect();
    let array = instances::new_array(thread, component.array(thread)?, items.len() as i32)?;
    for (index, item) in (0..).zip(items) {
        thread.scope(|thread| {
            element(thread, item).map(|element| array.set_element(index, element))
        })?;
    }
    Ok(array)
}

/// A `Class[]`.
pub(crate) fn mirrors(
    thread: &Thread,
    classes: impl IntoIterator<Item = Class>,
) -> Result<Object<'_>> {
    array_of(thread, CLASS.load(thread)?, classes, |thread, class| class.mirror(thread))
}

/// A `byte[]` of an attribute's body, if it is there.
pub(crate) fn attribute_bytes<'t>(
    thread: &'t Thread,
    attributes: Attributes<'_>,
    name: &str,
) -> Result<Option<Object<'t>>> {
    let bytes = attributes.get(name);
    bytes.map(|bytes| instances::new_primitive_array(thread, Storage::Byte, bytes)).transpose()
}

pub(crate) fn optional_string<'t>(
    thread: &'t Thread,
    text: Option<Mutf8<'_>>,
) -> Result<Option<Object<'t>>> {
    text.map(|text| strings::from_mutf8(thread, text)).transpose()
}

/// What `Class.getName` answers, which is interned and kept in the mirror.
pub(crate) fn class_name(thread: &Thread, class: Class) -> Result<Object<'_>> {
    let mirror = class.mirror(thread)?;
    if let Some(name) = CLASS_NAME.get(thread, mirror).object() {
        return Ok(name);
    }
    let name = strings::intern(thread, strings::new(thread, &class.java_name())?);
    CLASS_NAME.set(mirror, name);
    Ok(name)
}
