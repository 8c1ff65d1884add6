//! The clock of soft references, and what `Unsafe` knows by name.

use crate::classes::jdk::lang::CLASS_LOADER;
use crate::classes::jdk::{KnownClass, KnownField, KnownMethod};

static SOFT_REFERENCE: KnownClass = KnownClass::new("java/lang/ref/SoftReference");
static SOFT_CLOCK: KnownField = SOFT_REFERENCE.field("clock");

pub(crate) static SCOPED_MEMORY_ACCESS: KnownClass =
    KnownClass::new("jdk/internal/misc/ScopedMemoryAccess");

pub(crate) static DEFINE_CLASS: KnownMethod = CLASS_LOADER.method(
    "defineClass1",
    "(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;\
     Ljava/lang/String;)Ljava/lang/Class;",
);

/// Sets the time that a soft reference notes when it is used.
pub(crate) fn set_soft_clock(time: i64) {
    if SOFT_REFERENCE.loaded().is_some() {
        SOFT_CLOCK.set_static(time);
    }
}
