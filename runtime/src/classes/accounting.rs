//! What is noted as each class is defined and unloaded: its memory, which may be limited, and a log.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};

use oatmill_classpath::{Class as Parsed, Constants};
use rustc_hash::FxHashMap;

use super::UPCALLS;
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::classes::strings;
use crate::ground::config::{config, uptime};
use crate::ground::console;
use crate::ground::state;
use crate::memory;
use crate::memory::heap::{self, Cause};

/// About what the records and tables of a class take, and those of each of its members.
const CLASS_SIZE: usize = 1024;
const MEMBER_SIZE: usize = 64;
/// The least that a class takes of HotSpot's class space.
const RECORD_SIZE: usize = 512;

/// The spaces that options limit, by the names that their errors have.
const SPACES: [&str; 2] = ["Metaspace", "Compressed class space"];

/// The bytes in each of the [`SPACES`].
type Charge = [u64; SPACES.len()];

state! {
    /// It stays empty unless there is a limit.
    ledger: LazyLock<Mutex<Ledger>> = LazyLock::new(Mutex::default),
    unloaded: AtomicU64 = AtomicU64::new(0),
}

#[derive(Default)]
struct Ledger {
    total: Charge,
    by_group: FxHashMap<Group, Charge>,
}

impl Ledger {
    /// Fails with the space that would go over its limit.
    fn add(
        &mut self,
        group: Group,
        charge: Charge,
        limits: [Option<u64>; 2],
    ) -> Result<(), &'static str> {
        let is_over = |&space: &usize| {
            limits[space].is_some_and(|limit| self.total[space] + charge[space] > limit)
        };
        if let Some(space) = (0..SPACES.len()).find(is_over) {
            return Err(SPACES[space]);
        }
        for sums in [&mut self.total, self.by_group.entry(group).or_default()] {
            sums.iter_mut().zip(charge).for_each(|(sum, bytes)| *sum += bytes);
        }
        Ok(())
    }
}

/// Counts a class that is about to be defined. The boot loader's are free, as those in HotSpot's
/// archive are, and so a boot image makes no difference.
pub(super) fn charge(thread: &Thread, loader: Loader, group: Group, class: &Parsed) -> Result<()> {
    let file = if let Constants::Jvm(pool) = class.constants() { pool.bytes().len() } else { 0 };
    let size =
        (CLASS_SIZE + MEMBER_SIZE * (class.fields().len() + class.methods().len()) + file) as u64;
    group.add_weight(size);
    let flags = &config().flags;
    let limits = [flags.max_metaspace_size.given(), flags.class_space_size.given()];
    if loader == Loader::boot() || limits == [None; 2] {
        return Ok(());
    }
    let add =
        || CLASSES.accounting.ledger.lock().unwrap().add(group, [size, RECORD_SIZE as u64], limits);
    add().or_else(|_| make_room(thread, add)).map_err(|space| {
        UPCALLS.note_out_of_memory(thread, space);
        Exception::OUT_OF_MEMORY.throw(thread, space)
    })
}

/// Unloads all that can be, as the last step before an `OutOfMemoryError`. No other thread can take
/// the room before `claim` has run.
pub(super) fn make_room<R>(thread: &Thread, claim: impl FnOnce() -> R) -> R {
    if !Group::any_exists() {
        return claim();
    }
    thread.stop_the_world(|all| {
        heap::collect(all, Cause::NoMetadataRoom);
        claim()
    })
}

/// Counts and logs the classes that are being unloaded, and gives back what their groups were charged.
pub(super) fn discharge(dying: impl Iterator<Item = Class>) {
    for class in dying.filter(|class| class.parsed().is_some()) {
        CLASSES.accounting.unloaded.fetch_add(1, Ordering::Relaxed);
        if config().logs_classes.load(Ordering::Relaxed) {
            let (seconds, name, record) =
                (uptime().as_secs_f64(), class.java_name(), class.record().bits());
            console::tell(&format!(
                "[{seconds:.3}s][info][class,unload] unloading class {name} {record:#018x}\n"
            ));
        }
    }
    let Ledger { total, by_group } = &mut *CLASSES.accounting.ledger.lock().unwrap();
    for (_, charge) in by_group.extract_if(|group, _| group.is_dying()) {
        total.iter_mut().zip(charge).for_each(|(sum, bytes)| *sum -= bytes);
    }
}

/// How many classes have been unloaded, not counting those of arrays.
pub(crate) fn unloaded_count() -> u64 {
    CLASSES.accounting.unloaded.load(Ordering::Relaxed)
}

/// The bytes that classes take, and their limit. Where the user has set one, they are counted as
/// they count against it.
pub(crate) fn metaspace() -> (u64, u64) {
    match config().flags.max_metaspace_size.given() {
        Some(limit) => {
            (CLASSES.accounting.ledger.lock().unwrap().total[0], limit.min(i64::MAX as u64))
        }
        None => {
            (memory::records_used().into(), (memory::records_end() - memory::RECORDS.start).into())
        }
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
