//! What the collector and `Unsafe` know by name.

use oatmill_model::{ClassName, Mutf8};

use super::lang::CLASS_LOADER;
use super::{KnownClass, KnownField, KnownMethod};
use crate::heap::Strength;

/// The direct subclasses of `Reference`. No other package can add one.
pub(crate) const REFERENCE_CLASSES: [(ClassName<'static>, Strength); 4] = [
    (ClassName::plain("java/lang/ref/SoftReference"), Strength::Soft),
    (ClassName::plain("java/lang/ref/WeakReference"), Strength::Weak),
    (ClassName::plain("java/lang/ref/FinalReference"), Strength::Final),
    (ClassName::plain("java/lang/ref/PhantomReference"), Strength::Phantom),
];
pub(crate) const REFERENT_NAME: Mutf8<'static> = Mutf8(b"referent");

pub(crate) static REFERENCE: KnownClass = KnownClass::new("java/lang/ref/Reference");
pub(crate) static REFERENT: KnownField = REFERENCE.field("referent");
pub(crate) static NEXT: KnownField = REFERENCE.field("next");
pub(crate) static DISCOVERED: KnownField = REFERENCE.field("discovered");

pub(crate) static SOFT_REFERENCE: KnownClass = KnownClass::new("java/lang/ref/SoftReference");
pub(crate) static SOFT_CLOCK: KnownField = SOFT_REFERENCE.field("clock");
pub(crate) static SOFT_TIMESTAMP: KnownField = SOFT_REFERENCE.field("timestamp");

static FINALIZER: KnownClass = KnownClass::new("java/lang/ref/Finalizer");
pub(crate) static REGISTER_FINALIZER: KnownMethod =
    FINALIZER.method("register", "(Ljava/lang/Object;)V");

pub(crate) static CLONEABLE: KnownClass = KnownClass::new("java/lang/Cloneable");
pub(crate) static OUT_OF_MEMORY_ERROR: KnownClass = KnownClass::new("java/lang/OutOfMemoryError");

pub(crate) static SCOPED_MEMORY_ACCESS: KnownClass =
    KnownClass::new("jdk/internal/misc/ScopedMemoryAccess");

pub(crate) static DEFINE_CLASS: KnownMethod = CLASS_LOADER.method(
    "defineClass1",
    "(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;\
     Ljava/lang/String;)Ljava/lang/Class;",
);
