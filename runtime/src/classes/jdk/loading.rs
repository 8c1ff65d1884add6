//! Mirrors, class loaders and modules, and the errors of linking and initialisation.

use super::known::InjectedField;
use super::lang::{CLASS, CLASS_LOADER, THROWABLE};
use super::{ByRelease, KnownClass, KnownField, KnownMethod};

pub(crate) static CLASS_COMPONENT: KnownField = CLASS.field("componentType");
pub(crate) static CLASS_DATA: KnownField = CLASS.field("classData");
pub(crate) static MIRROR_LOADER: KnownField = CLASS.field("classLoader");
pub(crate) static CLASS_MODULE: KnownField = CLASS.field("module");
/// It holds the address of the class's record.
pub(crate) static CLASS_RECORD: InjectedField = CLASS.injected_field();

/// The fields of a mirror that have replaced natives.
pub(crate) struct MirrorFacts {
    pub(crate) modifiers: KnownField,
    pub(crate) is_primitive: KnownField,
    pub(crate) protection_domain: KnownField,
}

pub(crate) static MIRROR_FACTS: ByRelease<Option<MirrorFacts>> = ByRelease([
    (17, None),
    (
        25,
        Some(MirrorFacts {
            modifiers: CLASS.field("modifiers"),
            is_primitive: CLASS.field("primitive"),
            protection_domain: CLASS.field("protectionDomain"),
        }),
    ),
]);

pub(crate) static LOAD_CLASS: KnownMethod =
    CLASS_LOADER.method("loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
/// Null unless the loader is parallel capable.
pub(crate) static LOADER_LOCKS: KnownField = CLASS_LOADER.field("parallelLockMap");
pub(crate) static LOADER_NAME_AND_ID: KnownField = CLASS_LOADER.field("nameAndId");
pub(crate) static LOADER_PARENT: KnownField = CLASS_LOADER.field("parent");
pub(crate) static LOADER_UNNAMED_MODULE: KnownField = CLASS_LOADER.field("unnamedModule");

pub(crate) static APP_LOADER: KnownClass =
    KnownClass::new("jdk/internal/loader/ClassLoaders$AppClassLoader");
static LOADERS: KnownClass = KnownClass::new("jdk/internal/loader/ClassLoaders");
pub(crate) static APPLICATION_LOADER: KnownField = LOADERS.field("APP_LOADER");
pub(crate) static MAGIC_ACCESSOR: KnownClass =
    KnownClass::new("jdk/internal/reflect/MagicAccessorImpl");

/// The flags of `ClassLoader.defineClass0`.
pub(crate) const NESTMATE_CLASS: i32 = 1;
pub(crate) const HIDDEN_CLASS: i32 = 2;
pub(crate) const STRONG_LOADER_LINK: i32 = 4;

static MODULE: KnownClass = KnownClass::new("java/lang/Module");
pub(crate) static MODULE_LOADER: KnownField = MODULE.field("loader");
pub(crate) static MODULE_NAME: KnownField = MODULE.field("name");

pub(crate) static INIT_CAUSE: KnownMethod =
    THROWABLE.method("initCause", "(Ljava/lang/Throwable;)Ljava/lang/Throwable;");
pub(crate) static GET_STACK_TRACE: KnownMethod =
    THROWABLE.method("getStackTrace", "()[Ljava/lang/StackTraceElement;");
pub(crate) static SET_STACK_TRACE: KnownMethod =
    THROWABLE.method("setStackTrace", "([Ljava/lang/StackTraceElement;)V");
/// Whether a `NoSuchFieldError` has the class and the type, and not only the name.
pub(crate) static EXPLAINS_MISSING_FIELDS: ByRelease<bool> = ByRelease([(17, false), (21, true)]);
pub(crate) static ERROR: KnownClass = KnownClass::new("java/lang/Error");
pub(crate) static INITIALIZER_ERROR: KnownClass =
    KnownClass::new("java/lang/ExceptionInInitializerError");

/// An annotation on methods.
pub(crate) const HIDDEN_METHOD: &str = "Ljdk/internal/vm/annotation/Hidden;";
