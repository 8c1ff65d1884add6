//! `java.lang.Class`: finding classes, and what they are and declare.

use oatmill_classpath::classfile::Attributes;
use oatmill_classpath::{AccessFlags, Constants};
use oatmill_model::FieldType;

use super::{Native, natives};
use crate::classes::jdk::CLASS_VERSION;
use crate::classes::{metadata, strings};
use crate::library::jdk::reflect::{CONSTRUCTOR, FIELD, METHOD};
use crate::library::prelude::*;
use crate::library::reflect::{self, ANNOTATIONS, TYPE_ANNOTATIONS, array_of};

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Object" {
        "getClass" => |thread: &'t Thread, this: Object| this.class().mirror(thread),
    }
    "java/lang/Class" {
        "registerNatives" => |_: &Thread| Ok(()),
        "forName0" => for_name,
        "getPrimitiveClass" => primitive_class,
        "initClassName" => reflect::class_name,
        "isInstance" => is_instance,
        "isAssignableFrom" => |_: &Thread, this: Class, other: Class| Ok(other.is_subtype_of(this)),
        "isInterface" => |_: &Thread, this: Class| Ok(this.is_interface()),
        "isArray" => |_: &Thread, this: Class| Ok(this.element().is_some()),
        "isPrimitive" => |_: &Thread, this: Class| Ok(this.is_primitive()),
        "isHidden" => |_: &Thread, this: Class| Ok(this.is_hidden()),
        "isRecord0" => is_record,
        "getSuperclass" => superclass,
        "getInterfaces0" => interfaces,
        "getModifiers" => metadata::class_modifiers,
        "getClassAccessFlagsRaw0" => metadata::access_flags,
        "getClassFileVersion0" => file_version,
        "getGenericSignature0" => signature,
        "getRawAnnotations" => |thread: &'t Thread, this: Class| raw(thread, this, ANNOTATIONS),
        "getRawTypeAnnotations" => |thread: &'t Thread, this: Class| raw(thread, this, TYPE_ANNOTATIONS),
        "getDeclaredFields0" => fields,
        "getDeclaredMethods0" => methods,
        "getDeclaredConstructors0" => constructors,
        "getRecordComponents0" => reflect::record_components,
    }
    "jdk/internal/reflect/Reflection" {
        "getClassAccessFlags" => metadata::access_flags,
    }
    "java/io/ObjectStreamClass" {
        "initNative" => |_: &Thread| Ok(()),
        "hasStaticInitializer" => has_static_initializer,
    }
};

fn for_name<'t>(
    thread: &'t Thread,
    name: Object,
    initialize: bool,
    loader: Option<Object>,
) -> Result<Object<'t>> {
    let dotted = strings::to_mutf8(thread, name);
    let slashed: Vec<u8> =
        dotted.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
    let not_found = |name| {
        let message = strings::from_mutf8(thread, Mutf8(name))?.into();
        Err(Exception::CLASS_NOT_FOUND.throw_with(thread, "(Ljava/lang/String;)V", &[message]))
    };
    if dotted.contains(&b'/') {
        return not_found(&dotted);
    }
    if !is_class_name(&slashed) {
        return not_found(&slashed);
    }
    let Some(class) = Loader::of(thread, loader).find(thread, ClassName(Mutf8(&slashed)))? else {
        return not_found(&slashed);
    };
    if initialize {
        class.initialize(thread)?;
    }
    class.mirror(thread)
}

/// No loader is asked for a name that is not.
fn is_class_name(name: &[u8]) -> bool {
    match name {
        [b'[', ..] => FieldType::parse(Mutf8(name)).is_some(),
        [] | [b'/', ..] => false,
        _ => {
            !name.iter().any(|byte| b";[".contains(byte)) && !name.windows(2).any(|it| it == b"//")
        }
    }
}

fn primitive_class<'t>(thread: &'t Thread, name: Object) -> Result<Object<'t>> {
    let name = strings::to_rust(thread, name);
    match Storage::from_name(&name).filter(|&storage| storage != Storage::Ref) {
        None if name != "void" => Err(Exception::CLASS_NOT_FOUND.throw(thread, name)),
        storage => Class::primitive(storage).mirror(thread),
    }
}

fn is_instance(_: &Thread, this: Class, object: Option<Object>) -> Result<bool> {
    Ok(object.is_some_and(|object| object.class().is_subtype_of(this)))
}

fn is_record(_: &Thread, this: Class) -> Result<bool> {
    Ok(this.parsed().is_some_and(oatmill_classpath::Class::is_record))
}

fn superclass(thread: &Thread, this: Class) -> Result<Option<Object<'_>>> {
    let superclass = this.superclass().filter(|_| !this.is_interface() && !this.is_primitive());
    superclass.map(|class| class.mirror(thread)).transpose()
}

fn interfaces(thread: &Thread, this: Class) -> Result<Object<'_>> {
    reflect::mirrors(thread, this.interfaces().iter().copied())
}

/// The minor version above the major one. What has no class file is as new as the JDK.
fn file_version(_: &Thread, this: Class) -> Result<i32> {
    Ok(match this.parsed().map(oatmill_classpath::Class::constants) {
        Some(Constants::Jvm(pool)) => i32::from_be_bytes(pool.bytes().as_chunks().0[1]),
        _ => (*CLASS_VERSION).into(),
    })
}

fn signature(thread: &Thread, this: Class) -> Result<Option<Object<'_>>> {
    reflect::optional_string(thread, this.metadata(thread, Attributes::signature)?)
}

fn raw<'t>(thread: &'t Thread, this: Class, attribute: &str) -> Result<Option<Object<'t>>> {
    reflect::attribute_bytes(thread, this.metadata(thread, Ok)?, attribute)
}

fn is_listed(flags: AccessFlags, public_only: bool) -> bool {
    !public_only || flags.contains(AccessFlags::PUBLIC)
}

fn fields(thread: &Thread, this: Class, public_only: bool) -> Result<Object<'_>> {
    this.link(thread)?;
    // Where a lambda's class keeps its only instance is no business of the program's.
    let is_lambda = this.host() != this;
    let fields = this.fields().filter(|field| {
        let declared = field.declared();
        is_listed(declared.flags(), public_only) && !(is_lambda && declared.is_static())
    });
    let fields =
        reflect::listable(thread, this, fields, |it| it.declared().ty().class().into_iter())?;
    array_of(thread, FIELD.load(thread)?, fields, |thread, field| {
        reflect::field_object(thread, field)
    })
}

fn methods(thread: &Thread, this: Class, public_only: bool) -> Result<Object<'_>> {
    executables(thread, METHOD.load(thread)?, this, public_only, |name| !name.0.starts_with(b"<"))
}

fn constructors(thread: &Thread, this: Class, public_only: bool) -> Result<Object<'_>> {
    executables(thread, CONSTRUCTOR.load(thread)?, this, public_only, |name| name == "<init>")
}

fn executables<'t>(
    thread: &'t Thread,
    component: Class,
    this: Class,
    public_only: bool,
    is_wanted: fn(Mutf8<'_>) -> bool,
) -> Result<Object<'t>> {
    this.link(thread)?;
    let methods = this.methods().filter(|method| {
        let declared = method.declared();
        is_wanted(declared.name()) && is_listed(declared.flags(), public_only)
    });
    let methods = reflect::listable(thread, this, methods, |method| {
        let ty = method.declared().ty();
        ty.params().chain(ty.result()).filter_map(FieldType::class)
    })?;
    array_of(thread, component, methods, reflect::method_object)
}

/// The JDK's own version asks JNI, which initialises the class.
fn has_static_initializer(thread: &Thread, class: Class) -> Result<bool> {
    class.initialize(thread).map(|()| class.declared_method("<clinit>", "()V").is_some())
}
