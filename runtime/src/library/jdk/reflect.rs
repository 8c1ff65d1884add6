//! Core reflection.

use oatmill_model::{ClassName, Storage};

use crate::classes::exception::Exception;
use crate::classes::jdk::lang::CLASS;
use crate::classes::jdk::{KnownClass, KnownField};

pub(crate) static CLASS_NAME: KnownField = CLASS.field("name");

pub(crate) const INVOCATION_TARGET: Exception =
    Exception(ClassName::plain("java/lang/reflect/InvocationTargetException"));
pub(crate) const INSTANTIATION: Exception =
    Exception(ClassName::plain("java/lang/InstantiationException"));

/// The fields that `Field`, `Method` and `Constructor` each declare.
pub(crate) struct MemberFields {
    pub(crate) class: &'static KnownClass,
    pub(crate) declarer: KnownField,
    pub(crate) slot: KnownField,
    pub(crate) modifiers: KnownField,
    pub(crate) signature: KnownField,
    pub(crate) annotations: KnownField,
}

impl MemberFields {
    const fn of(class: &'static KnownClass) -> Self {
        Self {
            class,
            declarer: class.field("clazz"),
            slot: class.field("slot"),
            modifiers: class.field("modifiers"),
            signature: class.field("signature"),
            annotations: class.field("annotations"),
        }
    }
}

/// The fields that `Method` and `Constructor` each declare.
pub(crate) struct ExecutableFields {
    pub(crate) member: MemberFields,
    pub(crate) parameter_types: KnownField,
    pub(crate) exception_types: KnownField,
    pub(crate) parameter_annotations: KnownField,
}

impl ExecutableFields {
    const fn of(class: &'static KnownClass) -> Self {
        Self {
            member: MemberFields::of(class),
            parameter_types: class.field("parameterTypes"),
            exception_types: class.field("exceptionTypes"),
            parameter_annotations: class.field("parameterAnnotations"),
        }
    }
}

pub(crate) static FIELD: KnownClass = KnownClass::new("java/lang/reflect/Field");
pub(crate) static FIELD_FIELDS: MemberFields = MemberFields::of(&FIELD);
pub(crate) static FIELD_NAME: KnownField = FIELD.field("name");
pub(crate) static FIELD_TYPE: KnownField = FIELD.field("type");
pub(crate) static FIELD_TRUSTED_FINAL: KnownField = FIELD.field("trustedFinal");

pub(crate) static METHOD: KnownClass = KnownClass::new("java/lang/reflect/Method");
pub(crate) static METHOD_FIELDS: ExecutableFields = ExecutableFields::of(&METHOD);
pub(crate) static METHOD_NAME: KnownField = METHOD.field("name");
pub(crate) static METHOD_RETURN_TYPE: KnownField = METHOD.field("returnType");
pub(crate) static METHOD_DEFAULT: KnownField = METHOD.field("annotationDefault");

pub(crate) static CONSTRUCTOR: KnownClass = KnownClass::new("java/lang/reflect/Constructor");
pub(crate) static CONSTRUCTOR_FIELDS: ExecutableFields = ExecutableFields::of(&CONSTRUCTOR);

pub(crate) static PARAMETER: KnownClass = KnownClass::new("java/lang/reflect/Parameter");
/// It takes the name, the modifiers, the executable and the index.
pub(crate) const NEW_PARAMETER: &str = "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V";

pub(crate) static COMPONENT: KnownClass = KnownClass::new("java/lang/reflect/RecordComponent");
pub(crate) static COMPONENT_RECORD: KnownField = COMPONENT.field("clazz");
pub(crate) static COMPONENT_NAME: KnownField = COMPONENT.field("name");
pub(crate) static COMPONENT_TYPE: KnownField = COMPONENT.field("type");
pub(crate) static COMPONENT_ACCESSOR: KnownField = COMPONENT.field("accessor");
pub(crate) static COMPONENT_SIGNATURE: KnownField = COMPONENT.field("signature");
pub(crate) static COMPONENT_ANNOTATIONS: KnownField = COMPONENT.field("annotations");
pub(crate) static COMPONENT_TYPE_ANNOTATIONS: KnownField = COMPONENT.field("typeAnnotations");

pub(crate) static POOL: KnownClass = KnownClass::new("jdk/internal/reflect/ConstantPool");
pub(crate) static POOL_OWNER: KnownField = POOL.field("constantPoolOop");

pub(crate) static METHOD_ACCESSOR: KnownClass =
    KnownClass::new("jdk/internal/reflect/MethodAccessorImpl");

pub(crate) static DIRECTIVES: KnownClass = KnownClass::new("java/lang/AssertionStatusDirectives");
/// The names, and whether each is enabled.
pub(crate) static DIRECTIVES_OF_CLASSES: [KnownField; 2] =
    [DIRECTIVES.field("classes"), DIRECTIVES.field("classEnabled")];
pub(crate) static DIRECTIVES_OF_PACKAGES: [KnownField; 2] =
    [DIRECTIVES.field("packages"), DIRECTIVES.field("packageEnabled")];
pub(crate) static DIRECTIVES_DEFAULT: KnownField = DIRECTIVES.field("deflt");

/// The class that boxes a primitive type.
pub(crate) struct Wrapper {
    pub(crate) storage: Storage,
    pub(crate) class: &'static KnownClass,
    pub(crate) value: KnownField,
}

macro_rules! wrappers {
    ($($storage:ident: $name:literal,)*) => {
        [$({
            static CLASS: KnownClass = KnownClass::new(concat!("java/lang/", $name));
            Wrapper { storage: Storage::$storage, class: &CLASS, value: CLASS.field("value") }
        },)*]
    };
}

/// In the order of [`Storage`].
pub(crate) static WRAPPERS: [Wrapper; 8] = wrappers! {
    Boolean: "Boolean",
    Byte: "Byte",
    Char: "Character",
    Short: "Short",
    Int: "Integer",
    Long: "Long",
    Float: "Float",
    Double: "Double",
};
