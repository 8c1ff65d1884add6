//! The classes that several areas need, and strings.

use super::{ByRelease, KnownClass, KnownField};
use crate::classes::prelude::*;
use crate::classes::strings;

pub(crate) static OBJECT: KnownClass = KnownClass::new("java/lang/Object");
pub(crate) static CLASS: KnownClass = KnownClass::new("java/lang/Class");
pub(crate) static CLASS_LOADER: KnownClass = KnownClass::new("java/lang/ClassLoader");
pub(crate) static THREAD: KnownClass = KnownClass::new("java/lang/Thread");
pub(crate) static THROWABLE: KnownClass = KnownClass::new("java/lang/Throwable");
pub(crate) static BUFFER: KnownClass = KnownClass::new("java/nio/Buffer");
static DIRECT_BYTE_BUFFER: KnownClass = KnownClass::new("java/nio/DirectByteBuffer");
pub(crate) static PLATFORM_LOADER: KnownClass =
    KnownClass::new("jdk/internal/loader/ClassLoaders$PlatformClassLoader");
pub(crate) static DELEGATING_LOADER: KnownClass =
    KnownClass::new("jdk/internal/reflect/DelegatingClassLoader");

pub(crate) static SYSTEM: KnownClass = KnownClass::new("java/lang/System");
pub(crate) static CLONEABLE: KnownClass = KnownClass::new("java/lang/Cloneable");
static REFERENCE: KnownClass = KnownClass::new("java/lang/ref/Reference");
pub(crate) static REFERENT: KnownField = REFERENCE.field("referent");

pub(crate) static CALL_SITE: KnownClass = KnownClass::new("java/lang/invoke/CallSite");
pub(crate) static SITE_TARGET: KnownField = CALL_SITE.field("target");

pub(crate) static THROWABLE_MESSAGE: KnownField = THROWABLE.field("detailMessage");
pub(crate) static THREAD_NAME: KnownField = THREAD.field("name");

pub(crate) static STRING: KnownClass = KnownClass::new("java/lang/String");
pub(crate) static STRING_VALUE: KnownField = STRING.field("value");
pub(crate) static STRING_CODER: KnownField = STRING.field("coder");

/// A buffer over memory that it does not own.
pub(crate) fn direct_buffer(thread: &Thread, address: i64, capacity: i32) -> Result<Object<'_>> {
    let (descriptor, capacity) = *ByRelease([
        (17, ("(JI)V", Value::Int(capacity))),
        (21, ("(JJ)V", Value::Long(capacity.into()))),
    ]);
    DIRECT_BYTE_BUFFER.construct(thread, descriptor, &[address.into(), capacity])
}

/// The name of a `java.lang.Thread`.
pub(crate) fn thread_name(caller: &Thread, thread: Object) -> String {
    let name = THREAD_NAME.get(caller, thread).object();
    name.map(|name| strings::to_rust(caller, name)).unwrap_or_default()
}
