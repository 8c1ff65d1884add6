//! What the options ask for as each class is defined: limits on their memory, and a log.

use std::sync::atomic::{AtomicU64, Ordering};

use oatmill_classpath::{Class as Parsed, Constants};

use super::UPCALLS;
use crate::classes::prelude::*;
use crate::classes::strings;
use crate::ground::config::{config, uptime};
use crate::ground::console;
use crate::memory;

/// About what the records and tables of a class take, and those of each of its members.
const CLASS_SIZE: usize = 1024;
const MEMBER_SIZE: usize = 64;
/// The least that a class takes of HotSpot's class space.
const RECORD_SIZE: usize = 512;

/// The bytes that count against `-XX:MaxMetaspaceSize`.
static CHARGED: AtomicU64 = AtomicU64::new(0);
/// Those that count against `-XX:CompressedClassSpaceSize`.
static CHARGED_TO_CLASS_SPACE: AtomicU64 = AtomicU64::new(0);

/// Counts a class that is about to be defined. The boot loader's are free, as those in HotSpot's
/// archive are, and so a boot image makes no difference.
pub(super) fn charge(thread: &Thread, loader: Loader, class: &Parsed) -> Result<()> {
    if loader == Loader::boot() {
        return Ok(());
    }
    let file = if let Constants::Jvm(pool) = class.constants() { pool.bytes().len() } else { 0 };
    let size = CLASS_SIZE + MEMBER_SIZE * (class.fields().len() + class.methods().len()) + file;
    let flags = &config().flags;
    for (space, limit, charged, size) in [
        ("Metaspace", &flags.max_metaspace_size, &CHARGED, size),
        ("Compressed class space", &flags.class_space_size, &CHARGED_TO_CLASS_SPACE, RECORD_SIZE),
    ] {
        let Some(limit) = limit.given() else { continue };
        let add = |charged: u64| Some(charged + size as u64).filter(|&sum| sum <= limit);
        if charged.try_update(Ordering::Relaxed, Ordering::Relaxed, add).is_err() {
            UPCALLS.note_out_of_memory(thread, space);
            return Err(Exception::OUT_OF_MEMORY.throw(thread, space));
        }
    }
    Ok(())
}

/// The bytes that classes take, and their limit. Where the user has set one, they are counted as
/// they count against it.
pub(crate) fn metaspace() -> (u64, u64) {
    match config().flags.max_metaspace_size.given() {
        Some(limit) => (CHARGED.load(Ordering::Relaxed), limit.min(i64::MAX as u64)),
        None => (memory::records_used().into(), memory::RECORDS.len() as u64),
    }
}

/// Logs a class that has been defined, in the form that scripts expect of `java -verbose:class`.
pub(super) fn log(thread: &Thread, class: Class, source: Option<Object>) {
    if !config().logs_classes.load(Ordering::Relaxed) {
        return;
    }
    let source = match (source, class.module().name(), class.loader().object(thread)) {
        (Some(source), ..) => strings::to_rust(thread, source),
        (None, Some(module), _) if class.module().is_from_jdk() => format!("jrt:/{module}"),
        (None, _, Some(loader)) => format!("instance of {}", loader.class().java_name()),
        (None, _, None) => "oatmill".into(),
    };
    let (seconds, name) = (uptime().as_secs_f64(), class.java_name());
    console::tell(&format!("[{seconds:.3}s][info][class,load] {name} source: {source}\n"));
}
