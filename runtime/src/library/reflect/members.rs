//! Converts between members and their `java.lang.reflect` objects.

use oatmill_classpath::classfile::{Attributes, RecordComponent};
use oatmill_classpath::{AccessFlags, Member};
use oatmill_model::{FieldType, MethodType};

use super::{ANNOTATIONS, TYPE_ANNOTATIONS, array_of, attribute_bytes, lenience, optional_string};
use crate::classes::jdk::lang::CLASS;
use crate::classes::{instances, strings};
use crate::library::jdk::reflect as jdk;
use crate::library::jdk::reflect::MemberFields;
use crate::library::prelude::*;

/// A new `Field`.
pub(crate) fn field_object(thread: &Thread, field: Field) -> Result<Object<'_>> {
    let (class, declared) = (field.class, field.declared());
    let attributes = class.well_formed(thread, field.latest().metadata())?;
    let object = member_object(thread, &jdk::FIELD_FIELDS, class, *declared, attributes)?;
    jdk::FIELD_FIELDS.modifiers.set(object, field_modifiers(field));
    jdk::FIELD_NAME.set(object, strings::constant(thread, declared.name())?);
    jdk::FIELD_TYPE.set(object, type_mirror(thread, class, Some(declared.ty()))?);
    jdk::FIELD_TRUSTED_FINAL.set(object, is_trusted_final(field));
    Ok(object)
}

pub(crate) fn field_modifiers(field: Field) -> i32 {
    (field.declared().flags() & AccessFlags::OF_FIELDS).bits() as i32
}

/// Whether not even reflection may change it.
pub(crate) fn is_trusted_final(field: Field) -> bool {
    let declared = field.declared();
    declared.flags().contains(AccessFlags::FINAL)
        && (declared.is_static() || field.class.is_hidden() || declared.class().is_record())
}

/// A new `Method` or `Constructor`.
pub(crate) fn method_object(thread: &Thread, method: Method) -> Result<Object<'_>> {
    let (class, declared) = (method.class(), method.original().declared());
    let is_constructor = declared.name().0.starts_with(b"<");
    let fields = if is_constructor { &jdk::CONSTRUCTOR_FIELDS } else { &jdk::METHOD_FIELDS };
    let attributes = class.well_formed(thread, method.latest().metadata())?;
    let object = member_object(thread, &fields.member, class, *declared, attributes)?;
    fields.member.modifiers.set(object, method_modifiers(method));

    let (ty, mirror_class) = (declared.ty(), CLASS.load(thread)?);
    let parameters = array_of(thread, mirror_class, ty.params(), |thread, param| {
        type_mirror(thread, class, Some(param))
    })?;
    fields.parameter_types.set(object, parameters);
    let mut thrown = Vec::new();
    for name in class.well_formed(thread, attributes.classes("Exceptions"))?.unwrap_or_default() {
        // ART loads these only when they are asked for.
        if !class.is_dex() || lenience::loads(thread, class, name)? {
            thrown.push(name);
        }
    }
    let exceptions = array_of(thread, mirror_class, thrown, |thread, name| {
        class.loader().load(thread, name)?.mirror(thread)
    })?;
    fields.exception_types.set(object, exceptions);
    let annotations = attribute_bytes(thread, attributes, "RuntimeVisibleParameterAnnotations")?;
    fields.parameter_annotations.set(object, annotations);

    if !is_constructor {
        jdk::METHOD_NAME.set(object, strings::constant(thread, declared.name())?);
        jdk::METHOD_RETURN_TYPE.set(object, type_mirror(thread, class, ty.result())?);
        jdk::METHOD_DEFAULT.set(object, attribute_bytes(thread, attributes, "AnnotationDefault")?);
    }
    Ok(object)
}

/// Its flags as a class file has them.
pub(crate) fn method_modifiers(method: Method) -> i32 {
    let mut flags = method.declared().flags();
    if flags.contains(AccessFlags::DECLARED_SYNCHRONIZED) {
        flags |= AccessFlags::SYNCHRONIZED;
    }
    (flags & AccessFlags::OF_METHODS).bits() as i32
}

/// What a `Field` stands for. This is no safepoint.
pub(crate) fn field_of(thread: &Thread, object: Object) -> Field {
    let (class, index) = place_of(thread, &jdk::FIELD_FIELDS, object);
    Field { class, index }
}

/// What a `Method` or a `Constructor` stands for. This is no safepoint.
pub(crate) fn method_of(thread: &Thread, object: Object) -> Method {
    let is_method = jdk::METHOD.has_instance(object);
    let fields = if is_method { &jdk::METHOD_FIELDS } else { &jdk::CONSTRUCTOR_FIELDS };
    let (class, index) = place_of(thread, &fields.member, object);
    class.method(index)
}

/// A `RecordComponent[]`, if the class is a record.
pub(crate) fn record_components(thread: &Thread, class: Class) -> Result<Option<Object<'_>>> {
    let Some(components) = class.metadata(thread, Attributes::record_components)? else {
        return Ok(None);
    };
    let component_class = jdk::COMPONENT.initialize(thread)?;
    let array = array_of(
        thread,
        component_class,
        components,
        |thread, RecordComponent { name, ty, attributes }| {
            let object = instances::new_object(thread, component_class)?;
            jdk::COMPONENT_RECORD.set(object, class.mirror(thread)?);
            jdk::COMPONENT_NAME.set(object, strings::constant(thread, name)?);
            jdk::COMPONENT_TYPE.set(object, type_mirror(thread, class, Some(ty))?);
            let descriptor = [b"()", ty.text().0].concat();
            let accessor = MethodType::parse(Mutf8(&descriptor));
            if let Some(accessor) = accessor.and_then(|ty| class.find_method(name, ty)) {
                jdk::COMPONENT_ACCESSOR.set(object, method_object(thread, accessor)?);
            }
            // Unlike a member's, it is interned.
            let generic = class.well_formed(thread, attributes.signature())?;
            jdk::COMPONENT_SIGNATURE
                .set(object, generic.map(|it| strings::constant(thread, it)).transpose()?);
            jdk::COMPONENT_ANNOTATIONS
                .set(object, attribute_bytes(thread, attributes, ANNOTATIONS)?);
            let type_annotations = attribute_bytes(thread, attributes, TYPE_ANNOTATIONS)?;
            jdk::COMPONENT_TYPE_ANNOTATIONS.set(object, type_annotations);
            Ok(object)
        },
    );
    array.map(Some)
}

fn member_object<'t>(
    thread: &'t Thread,
    fields: &MemberFields,
    class: Class,
    member: Member<'_>,
    attributes: Attributes<'_>,
) -> Result<Object<'t>> {
    let object = instances::new_object(thread, fields.class.initialize(thread)?)?;
    fields.declarer.set(object, class.mirror(thread)?);
    fields.slot.set(object, member.index() as i32);
    fields.signature.set(object, signature(thread, class, attributes)?);
    fields.annotations.set(object, attribute_bytes(thread, attributes, ANNOTATIONS)?);
    Ok(object)
}

fn place_of(thread: &Thread, fields: &MemberFields, object: Object) -> (Class, u32) {
    let mirror = fields.declarer.get(thread, object).object().expect("a member has a class");
    (Class::of_mirror(mirror), fields.slot.get(thread, object).int() as u32)
}

fn signature<'t>(
    thread: &'t Thread,
    class: Class,
    attributes: Attributes<'_>,
) -> Result<Option<Object<'t>>> {
    optional_string(thread, class.well_formed(thread, attributes.signature())?)
}

/// The mirror of a type that `class` names, or of `void`.
fn type_mirror<'t>(
    thread: &'t Thread,
    class: Class,
    ty: Option<FieldType<'_>>,
) -> Result<Object<'t>> {
    class.loader().load_type(thread, ty.map_or(Mutf8::plain("V"), FieldType::text))?.mirror(thread)
}
