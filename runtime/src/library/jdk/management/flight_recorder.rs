//! `jdk.jfr`.

use super::list_of;
use crate::classes::jdk::lang::{CLASS, OBJECT};
use crate::classes::jdk::{ByRelease, KnownClass, KnownMethod};
use crate::classes::strings;
use crate::library::prelude::*;
use crate::library::reflect;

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

/// Whether each event class needs a generated class, its handler.
static HAS_HANDLERS: ByRelease<bool> = ByRelease([(17, true), (21, false)]);
static HANDLER_CREATOR: KnownClass = KnownClass::new("jdk/jfr/internal/EventHandlerCreator");
static MAKE_HANDLER_CLASS: KnownMethod =
    HANDLER_CREATOR.method("makeEventHandlerClass", "()Ljava/lang/Class;");
static FIELD_INFO: KnownClass = KnownClass::new("jdk/jfr/internal/EventInstrumentation$FieldInfo");
/// The fields that HotSpot adds to each event class.
const IMPLICIT_FIELDS: [&str; 2] = ["startTime", "duration"];

pub(crate) fn type_id(class: Class) -> i64 {
    class.record().bits().into()
}

/// Has the JDK define a handler ahead of registration, as it does for a class that HotSpot
/// instruments while loading it. It would otherwise look for the implicit fields by reflection.
pub(crate) fn prepare_handler(thread: &Thread, class: Class) -> Result<()> {
    if !*HAS_HANDLERS {
        return Ok(());
    }
    let (ty, holder) = (strings::new(thread, "J")?, strings::from_mutf8(thread, class.name().0)?);
    let infos = |names: &[&str]| {
        let infos = reflect::array_of(thread, OBJECT.load(thread)?, names, |thread, name| {
            let args = [strings::new(thread, name)?, ty, holder].map(Value::from);
            FIELD_INFO.construct(
                thread,
                "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)V",
                &args,
            )
        });
        list_of(thread, infos?)
    };
    let (settings, fields) = (infos(&[])?, infos(&IMPLICIT_FIELDS)?);
    let args = [type_id(class).into(), settings, fields];
    let creator =
        HANDLER_CREATOR.construct(thread, "(JLjava/util/List;Ljava/util/List;)V", &args)?;
    MAKE_HANDLER_CLASS.call(thread, &[creator.into()]).map(drop)
}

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
