//! Allocation and the collector, which is precise, generational and moving.
//!
//! Threads allocate from zeroed buffers that they cut from *eden*. A young collection copies what
//! lives there to a *survivor* space, and what lived there to the *old* space, where large objects
//! are born; so an object's place is its age, and its header needs no bits of ours. Dirty cards lead
//! to the old objects and the roots that may refer to young ones. A full collection marks
//! everything and slides it to the bottom of the old space, and then [unloads](unloading) classes.
//!
//! Both run on the thread that found no room, which has first stopped the [`World`]. A [`gang`] helps
//! it with any phase that takes long.

mod allocate;
mod buffer;
mod cards;
mod full;
mod gang;
mod inspect;
mod interned;
mod marks;
mod policy;
mod references;
mod roots;
mod slide;
mod space;
mod statistics;
mod stored;
mod table;
mod unloading;
mod verify;
mod young;

use std::io;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Instant;

pub(crate) use allocate::{
    Request, dirty_if_old, freeze, mark_constructed, try_duplicate, try_new_array, try_new_object,
    with_error_reserve,
};
pub(super) use cards::CARD_SIZE;
pub(crate) use cards::mark_cards;
pub(crate) use inspect::{objects, size_of};
pub(crate) use interned::intern;
use policy::Policy;
pub(crate) use references::{has_pending, take_pending, wait_for_pending};
pub(crate) use roots::{
    Hold, add_roots, delete_global, hold_of, new_global, remove_roots, root_slots,
};
use space::Spaces;
pub(crate) use statistics::{Cause, Event, Observer, Report, Share, Usage};
pub(crate) use stored::{compact, restore, store};
pub(super) use unloading::note_weight;
pub(crate) use unloading::{disable_unloading, request_unloading};

use super::raw::NoSafepoint;
use super::{UPCALLS, World};
use crate::ground::config::config;
use crate::ground::console::say;
use crate::ground::state;
use crate::memory::{HEAP, MEMORY};

state! {
    mod interned, references, roots, space, unloading;

    heap: OnceLock<Mutex<Heap>> = OnceLock::new(),
    /// A collection holds it while objects move, and not while it waits for the JIT.
    stillness: Mutex<()> = Mutex::new(()),
}

struct Heap {
    spaces: Spaces,
    policy: Policy,
    scratch: full::Scratch,
    gang: gang::Gang,
    collections: u64,
    is_verbose: bool,
    observer: Observer,
}

/// How much a collection takes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Collection {
    Young,
    Full,
    /// A full one that also clears every soft reference.
    LastResort,
}

/// Reserves the heap and the card table, by the sizes in the configuration.
pub(crate) fn start(observer: Observer) -> io::Result<()> {
    let (policy, is_verbose) = (Policy::new(), config().flags.print_gc.get());
    let spaces = Spaces::new(policy.max)?;
    let (scratch, gang) = (full::Scratch::new(spaces.nursery.end - HEAP.start)?, gang::Gang::new());
    cards::reserve(spaces.nursery.end)?;
    MEMORY.heap.heap.get_or_init(|| {
        Mutex::new(Heap { spaces, policy, scratch, gang, collections: 0, is_verbose, observer })
    });
    Ok(())
}

fn heap() -> MutexGuard<'static, Heap> {
    MEMORY.heap.heap.get().expect("the heap has started").lock().unwrap()
}

/// Collects the whole heap.
pub(crate) fn collect(world: &mut dyn World, cause: Cause) {
    let collection = match cause {
        Cause::NoMetadataRoom => Collection::LastResort,
        _ => Collection::Full,
    };
    heap().collect(world, collection, cause);
}

/// Lets a thread that is not attached read objects. The roots of a dying group lead nowhere, and
/// `work` must leave them alone.
pub(crate) fn holding_still<R>(work: impl FnOnce(NoSafepoint<'_>) -> R) -> R {
    let _stillness = MEMORY.heap.stillness.lock().unwrap();
    work(NoSafepoint::new())
}

/// This is no safepoint.
pub(crate) fn usage() -> Usage {
    heap().usage()
}

/// Runs `work` as the [`Observer`] is run, so that it sees the sizes in order with the events.
pub(crate) fn with_usage<R>(work: impl FnOnce(&Usage) -> R) -> R {
    let heap = heap();
    work(&heap.usage())
}

/// Whether each collection is logged.
pub(crate) fn is_verbose() -> bool {
    heap().is_verbose
}

pub(crate) fn set_verbose(is_verbose: bool) {
    heap().is_verbose = is_verbose;
}

impl Heap {
    fn collect(&mut self, world: &dyn World, collection: Collection, cause: Cause) {
        let started = Instant::now();
        let before = self.usage();
        let (is_stressed, flags) = (self.policy.is_stressed(), &config().flags);
        let [verifies_before, verifies_after] =
            [&flags.verify_before_gc, &flags.verify_after_gc].map(|flag| is_stressed || flag.get());
        let is_full = collection != Collection::Young;
        let stillness = MEMORY.heap.stillness.lock().unwrap();
        UPCALLS.before_collection(is_full);
        references::prepare();
        let mut roots = roots::Roots::of(world);
        world.prepare();
        if verifies_before {
            verify::verify(&self.spaces, &roots, &mut self.scratch.marks, "before a collection");
        }
        let soft_limit = match collection {
            Collection::Young => None,
            Collection::Full => Some(self.policy.oldest_soft_use()),
            Collection::LastResort => Some(i64::MAX),
        };
        let groups = match soft_limit {
            None => {
                young::collect(&mut self.spaces, &roots, self.gang, self.policy.survivor_size());
                None
            }
            Some(limit) => Some(full::collect(
                &mut self.spaces,
                &mut roots,
                (&mut self.scratch, self.gang),
                limit,
            )),
        };
        self.spaces.recycle_nursery(is_stressed);
        UPCALLS.set_soft_clock(self.policy.clock());
        if verifies_after {
            verify::verify(&self.spaces, &roots, &mut self.scratch.marks, "after a collection");
        }
        // The JIT, which unloading waits for, may be about to add roots.
        drop((roots, stillness));
        if let Some(groups) = groups {
            groups.unload(world, self.spaces.used());
        }
        self.collections += 1;
        self.policy.adapt(collection, started, &mut self.spaces);
        let (after, duration) = (self.usage(), started.elapsed());
        if self.is_verbose {
            let [before, after] = [before, after].map(|usage| usage.used >> 10);
            let note = if verifies_before || verifies_after { ", verified" } else { "" };
            say(format_args!(
                "[gc] {collection:?}: {before} KiB to {after} KiB in {duration:.1?}{note}"
            ));
        }
        (self.observer)(&Event::Collection(Report { is_full, cause, duration, before, after }));
    }
}
