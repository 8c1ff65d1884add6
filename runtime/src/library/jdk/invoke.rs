//! What the runtime knows by name of `java.lang.invoke`.

use crate::classes::jdk::lang::CLASS;
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};

/// The methods that run bootstrap methods.
pub(crate) struct Linkers {
    pub(crate) call_site: KnownMethod,
    pub(crate) constant: KnownMethod,
    /// Whether the caller is followed by the index of the site's constant, of which they make no use.
    pub(crate) take_index: bool,
}

static NATIVES: KnownClass = KnownClass::new("java/lang/invoke/MethodHandleNatives");
pub(crate) static FIND_METHOD_TYPE: KnownMethod = NATIVES.method(
    "findMethodHandleType",
    "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;",
);
pub(crate) static LINKERS: ByRelease<Linkers> = ByRelease([
    (
        17,
        Linkers {
            call_site: NATIVES.method(
                "linkCallSite",
                "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
            ),
            constant: NATIVES.method(
                "linkDynamicConstant",
                "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             Ljava/lang/Object;)Ljava/lang/Object;",
            ),
            take_index: true,
        },
    ),
    (
        21,
        Linkers {
            call_site: NATIVES.method(
                "linkCallSite",
                "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
            ),
            constant: NATIVES.method(
                "linkDynamicConstant",
                "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             Ljava/lang/Object;)Ljava/lang/Object;",
            ),
            take_index: false,
        },
    ),
]);
pub(crate) static LINK_METHOD: KnownMethod = NATIVES.method(
    "linkMethod",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)\
     Ljava/lang/invoke/MemberName;",
);
pub(crate) static LINK_HANDLE_CONSTANT: KnownMethod = NATIVES.method(
    "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)\
     Ljava/lang/invoke/MethodHandle;",
);

pub(crate) static METHOD_HANDLE: KnownClass = KnownClass::new("java/lang/invoke/MethodHandle");
pub(crate) static HANDLE_FORM: KnownField = METHOD_HANDLE.field("form");
static LAMBDA_FORM: KnownClass = KnownClass::new("java/lang/invoke/LambdaForm");
pub(crate) static FORM_ENTRY: KnownField = LAMBDA_FORM.field("vmentry");

pub(crate) static VAR_HANDLE: KnownClass = KnownClass::new("java/lang/invoke/VarHandle");
pub(crate) static VARIABLE_FORM: KnownField = VAR_HANDLE.field("vform");
pub(crate) static VARIABLE_IS_EXACT: KnownField = VAR_HANDLE.field("exact");
/// It wraps the handle of a static field whose class was not yet initialised.
pub(crate) static LAZY_VARIABLE: KnownClass =
    KnownClass::new("java/lang/invoke/LazyInitializingVarHandle");
pub(crate) static LAZY_TARGET: KnownField = LAZY_VARIABLE.field("target");
pub(crate) static LAZY_IS_INITIALIZED: KnownField = LAZY_VARIABLE.field("initialized");
static VAR_FORM: KnownClass = KnownClass::new("java/lang/invoke/VarForm");
pub(crate) static FORM_TYPES: KnownField = VAR_FORM.field("methodType_table");
pub(crate) static FORM_METHODS: KnownField = VAR_FORM.field("memberName_table");
static ACCESS: KnownClass = KnownClass::new("java/lang/invoke/VarHandle$AccessDescriptor");
pub(crate) static ACCESS_ERASED_TYPE: KnownField = ACCESS.field("symbolicMethodTypeErased");
pub(crate) static ACCESS_RESULT: KnownField = ACCESS.field("returnType");
pub(crate) static ACCESS_SORT: KnownField = ACCESS.field("type");
pub(crate) static ACCESS_MODE: KnownField = ACCESS.field("mode");
pub(crate) static CAST: KnownMethod =
    CLASS.method("cast", "(Ljava/lang/Object;)Ljava/lang/Object;");

pub(crate) static METHOD_TYPE: KnownClass = KnownClass::new("java/lang/invoke/MethodType");
pub(crate) static TYPE_RESULT: KnownField = METHOD_TYPE.field("rtype");
pub(crate) static TYPE_PARAMS: KnownField = METHOD_TYPE.field("ptypes");

pub(crate) static MEMBER_NAME: KnownClass = KnownClass::new("java/lang/invoke/MemberName");
pub(crate) static MEMBER_CLASS: KnownField = MEMBER_NAME.field("clazz");
pub(crate) static MEMBER_SIMPLE_NAME: KnownField = MEMBER_NAME.field("name");
pub(crate) static MEMBER_TYPE: KnownField = MEMBER_NAME.field("type");
pub(crate) static MEMBER_FLAGS: KnownField = MEMBER_NAME.field("flags");
/// The JDK leaves it to the VM, and only ever copies it.
pub(crate) static MEMBER_TARGET: KnownField = MEMBER_NAME.field("method");

/// The bits of [`MEMBER_FLAGS`] above the modifiers.
pub(crate) mod flags {
    pub(crate) const METHOD: i32 = 1 << 16;
    pub(crate) const CONSTRUCTOR: i32 = 1 << 17;
    pub(crate) const FIELD: i32 = 1 << 18;
    pub(crate) const CALLER_SENSITIVE: i32 = 1 << 20;
    pub(crate) const TRUSTED_FINAL: i32 = 1 << 21;
    /// Only a stack walk sets it.
    pub(crate) const HIDDEN: i32 = 1 << 22;
    /// Where the four bits of the reference kind start.
    pub(crate) const KIND_SHIFT: i32 = 24;
}
