//! `jdk.jfr`.

use crate::jdk::lang::CLASS;
use crate::jdk::{KnownClass, KnownMethod};
use crate::prelude::*;

/// The types that the JDK asks the VM for by name.
pub(crate) const KNOWN_TYPES: [&str; 12] = [
    "boolean",
    "byte",
    "char",
    "double",
    "float",
    "int",
    "long",
    "short",
    "java.lang.Class",
    "java.lang.String",
    "java.lang.Thread",
    "jdk.types.StackTrace",
];
/// The ids below it are the VM's. Those in the JDK's own metadata count up from zero.
pub(crate) const RESERVED_IDS: i64 = 500;

/// The superclass of all events, those of `java.base` too.
pub(crate) static ANY_EVENT: KnownClass = KnownClass::new("jdk/internal/event/Event");
static EVENT: KnownClass = KnownClass::new("jdk/jfr/Event");
static REGISTERED: KnownClass = KnownClass::new("jdk/jfr/Registered");
static REGISTERED_VALUE: KnownMethod = REGISTERED.method("value", "()Z");
static GET_ANNOTATION: KnownMethod =
    CLASS.method("getAnnotation", "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;");
static RECORDER: KnownClass = KnownClass::new("jdk/jfr/FlightRecorder");
static REGISTER: KnownMethod = RECORDER.method("register", "(Ljava/lang/Class;)V");

/// Does what HotSpot adds to the initialiser of an event class.
pub(crate) fn register_if_automatic(thread: &Thread, class: Class) -> Result<()> {
    if !class.is_subtype_of(EVENT.load(thread)?) {
        return Ok(());
    }
    let (mirror, wanted) = (class.mirror(thread)?, REGISTERED.load(thread)?.mirror(thread)?);
    let is_automatic = match GET_ANNOTATION.call(thread, &[mirror.into(), wanted.into()])?.object()
    {
        Some(annotation) => REGISTERED_VALUE.call_virtual(thread, &[annotation.into()])?.int() != 0,
        None => true,
    };
    if is_automatic { REGISTER.call(thread, &[mirror.into()]).map(drop) } else { Ok(()) }
}
