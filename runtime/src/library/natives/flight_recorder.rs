//! The Flight Recorder, which never records. Programs can still define, register and describe
//! events, and the methods of an event keep the empty bodies that the JDK gives them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use oatmill_classpath::AccessFlags;

use super::management::is_containerized;
use super::table::WithoutReceiver;
use super::{Native, natives};
use crate::classes::strings;
use crate::ground::platform::read_clock;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jdk::management::flight_recorder::{
    ANY_EVENT, KNOWN_TYPES, RESERVED_IDS, prepare_handler, register_if_automatic, type_id,
};
use crate::library::jdk::management::list_of;
use crate::library::prelude::*;
use crate::library::reflect;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/jfr/internal/JVM" {
        "counterTime" => |_: &Thread| Ok(read_clock(libc::CLOCK_MONOTONIC)),
        "createJFR" => refuse,
        "getAllEventClasses" => event_classes,
        "getConfiguration" => WithoutReceiver(configuration),
        "getHandler" => WithoutReceiver(configuration),
        "getPid" => |thread: &'t Thread| strings::new(thread, &std::process::id().to_string()),
        "getTimeConversionFactor" => |_: &Thread| Ok(TICKS_PER_NANOSECOND),
        "getTypeId(Ljava/lang/Class;)J" => WithoutReceiver(|_: &Thread, class: Class| {
            Ok(type_id(class))
        }),
        "getTypeId(Ljava/lang/String;)J" => WithoutReceiver(known_type_id),
        "isAvailable" => no,
        "isContainerized" => is_containerized,
        "isExcluded" => no,
        "isInstrumented" => no,
        "isProduct" => |_: &Thread| Ok(true),
        "isRecording" => no,
        "setConfiguration" => WithoutReceiver(set_configuration),
        "setHandler" => WithoutReceiver(set_configuration),

        // The JDK gives its defaults to the recorder before it asks for one.
        "registerNatives" => ignore,
        "registerStackFilter" => ignore,
        "setCPUPeriod" => ignore,
        "setCPURate" => ignore,
        "setCutoff" => ignore,
        "setDumpPath" => ignore,
        "setEnabled" => ignore,
        "setFileNotification" => ignore,
        "setGlobalBufferCount" => ignore,
        "setGlobalBufferSize" => ignore,
        "setMemorySize" => ignore,
        "setMethodSamplingPeriod" => ignore,
        "setMiscellaneous" => ignore,
        "setSampleThreads" => ignore,
        "setStackDepth" => ignore,
        "setStackTraceEnabled" => ignore,
        "setThreadBufferSize" => ignore,
        "setThreshold" => ignore,
        "setThrottle" => ignore,
        "subscribeLogLevel" => ignore,
        "unregisterStackFilter" => ignore,
    }
};

const TICKS_PER_NANOSECOND: f64 = 1.0;
const NO_TYPE: i64 = -1;

state! {
    /// What the JDK has made of each event class that it has asked about, by the class's
    /// record.
    configurations: Mutex<BTreeMap<RecordAddress, Global>> = Mutex::new(BTreeMap::new()),
}

/// Forgets the event classes that are being unloaded.
pub(crate) fn purge() {
    LIBRARY
        .natives
        .flight_recorder
        .configurations
        .lock()
        .unwrap()
        .retain(|record, _| !record.is_dying());
}

fn no(_: &Thread) -> Result<bool> {
    Ok(false)
}

fn ignore(_: &Thread) -> Result<()> {
    Ok(())
}

fn refuse(thread: &Thread) -> Result<()> {
    let message = "oatmill has no Flight Recorder; -Xmethod-trace-sample profiles a run";
    Err(Exception::ILLEGAL_STATE.throw(thread, message))
}

fn known_type_id(thread: &Thread, name: Object) -> Result<i64> {
    let name = strings::to_rust(thread, name);
    let mut ids = (0..RESERVED_IDS).rev().zip(KNOWN_TYPES);
    Ok(ids.find(|&(_, known)| known == name).map_or(NO_TYPE, |(id, _)| id))
}

/// A `List` of those that have been initialised.
fn event_classes(thread: &Thread) -> Result<Value<'_>> {
    let event = ANY_EVENT.load(thread)?;
    let is_concrete = |class: &Class| !class.flags().contains(AccessFlags::ABSTRACT);
    let events = Class::all().filter(|class| class.is_subtype_of(event) && class.is_initialized());
    let kept = events.filter(is_concrete).inspect(|class| _ = class.anchor(thread));
    list_of(thread, reflect::mirrors(thread, Vec::from_iter(kept))?)
}

/// Where a class's configuration is kept, and whether that is new.
fn place_of(class: Class) -> (Global, bool) {
    let mut all = LIBRARY.natives.flight_recorder.configurations.lock().unwrap();
    let is_new = !all.contains_key(&class.record());
    (*all.entry(class.record()).or_insert_with(|| class.group().global(None)), is_new)
}

/// Nobody can tell that a class is registered without coming here, so that waits until now.
fn configuration(thread: &Thread, class: Class) -> Result<Option<Object<'_>>> {
    class.initialize(thread)?;
    let (place, is_new) = place_of(class);
    if is_new {
        prepare_handler(thread, class)?;
        register_if_automatic(thread, class)?;
    }
    Ok(place.get(thread))
}

fn set_configuration(_: &Thread, class: Class, configuration: Option<Object>) -> Result<bool> {
    place_of(class).0.set(configuration);
    Ok(true)
}
