//! Allocation and the collector, which is precise, generational and moving.
//!
//! Threads allocate from zeroed buffers that they cut from *eden*. A young collection copies what
//! lives there to a *survivor* space, and what lived there to the *old* space, where large objects
//! are born; so an object's place is its age, and its header needs no bits of ours. Dirty cards lead
//! to the old objects and the roots that may refer to young ones. A full collection marks
//! everything and slides it to the bottom of the old space.
//!
//! Both stop the world and run on the thread that found no room. Every allocation is a safepoint.

mod allocate;
mod cards;
mod full;
mod inspect;
mod interned;
mod policy;
mod references;
mod roots;
mod shape;
mod space;
mod statistics;
mod stored;
mod table;
mod verify;
mod young;

use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Instant;

pub(crate) use allocate::{
    duplicate, freeze, mark_constructed, new_array, new_multi_array, new_object, new_object_array,
    new_primitive_array, try_duplicate, try_new_array,
};
pub(crate) use cards::mark_cards;
pub(crate) use inspect::{drop_garbage, objects, root_slots, size_of};
pub(crate) use interned::intern;
use policy::Policy;
pub(crate) use references::{Strength, has_pending, take_pending, wait_for_pending};
pub(crate) use roots::{Hold, add_roots, delete_global, hold_of, new_global};
pub(crate) use shape::Shape;
pub(crate) use space::MAX_HEAP;
use space::Spaces;
pub(crate) use statistics::{Cause, Event, Observer, Report, Share, Usage};
pub(crate) use stored::{compact, restore, store};

use crate::config::config;
use crate::console::say;
use crate::memory;
use crate::prelude::*;

static HEAP: OnceLock<Mutex<Heap>> = OnceLock::new();

struct Heap {
    spaces: Spaces,
    policy: Policy,
    scratch: full::Scratch,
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
    memory::reserve(memory::CARDS)?;
    let (policy, is_verbose) = (Policy::new(), config().flags.print_gc.get());
    let (spaces, scratch) = (Spaces::new(policy.max)?, full::Scratch::new()?);
    HEAP.get_or_init(|| {
        Mutex::new(Heap { spaces, policy, scratch, collections: 0, is_verbose, observer })
    });
    Ok(())
}

fn heap() -> MutexGuard<'static, Heap> {
    HEAP.get().expect("the heap has started").lock().unwrap()
}

/// Takes away a thread's allocation buffer.
pub(crate) fn retire_thread(thread: &Thread) {
    thread.statistics.note_claim(-thread.buffer_room());
    thread.allocation_top().store(0, Ordering::Relaxed);
    thread.allocation_end().store(0, Ordering::Relaxed);
}

/// Collects the whole heap, as `System.gc` asks.
pub(crate) fn collect(thread: &Thread) {
    thread.stop_the_world(|threads| heap().collect(threads, Collection::Full, Cause::Request));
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
    /// The world is stopped.
    fn collect(&mut self, threads: &[&Thread], collection: Collection, cause: Cause) {
        let started = Instant::now();
        let before = self.usage();
        let (is_stressed, flags) = (self.policy.is_stressed(), &config().flags);
        let [verifies_before, verifies_after] =
            [&flags.verify_before_gc, &flags.verify_after_gc].map(|flag| is_stressed || flag.get());
        crate::classes::release_resources();
        references::prepare();
        let roots = roots::Roots::of(threads);
        threads.iter().copied().for_each(retire_thread);
        if verifies_before {
            verify::verify(&self.spaces, &roots, &mut self.scratch.marks, "before a collection");
        }
        let soft_limit = match collection {
            Collection::Young => None,
            Collection::Full => Some(self.policy.oldest_soft_use()),
            Collection::LastResort => Some(i64::MAX),
        };
        match soft_limit {
            None => young::collect(&mut self.spaces, &roots, self.policy.survivor_size()),
            Some(limit) => full::collect(&mut self.spaces, &roots, &mut self.scratch, limit),
        }
        self.spaces.recycle_nursery(is_stressed);
        references::set_soft_clock(self.policy.clock());
        if verifies_after {
            verify::verify(&self.spaces, &roots, &mut self.scratch.marks, "after a collection");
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
        let is_full = collection != Collection::Young;
        (self.observer)(&Event::Collection(Report { is_full, cause, duration, before, after }));
    }
}
